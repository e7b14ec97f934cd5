// A file access follows a datatype whose data begins before the buffer (MPI 4.1, 14.4.1).
// Ranks: 1. It exits 0 if the MPI is right.
// Cases: io/*/shifted/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int before = -1;
  MPI_Datatype shifted;
  MPI_Type_create_indexed_block(1, 1, &before, MPI_INT, &shifted);
  MPI_Type_commit(&shifted);
  MPI_File file;
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  MPI_File_open(MPI_COMM_SELF, "shifted.tmp", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                MPI_INFO_NULL, &file);
  int out[2] = {7, 8}, in[2] = {0}, written;
  MPI_File_write_at(file, 0, &out[1], 1, shifted, MPI_STATUS_IGNORE);
  MPI_File_read_at(file, 0, &written, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_read_at(file, 0, &in[1], 1, shifted, MPI_STATUS_IGNORE);
  const int wrong = written != 7 || in[0] != 7;
  if (wrong) printf("wrong: wrote %d and read %d, not 7 and 7\n", written, in[0]);
  MPI_File_close(&file);
  MPI_Type_free(&shifted);
  MPI_Finalize();
  return wrong;
}
