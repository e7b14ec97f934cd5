// A read that is under way keeps its datatype after the program has freed it (MPI 4.1, 5.1.9).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: io/iread_all/freed_type/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Datatype spaced;
  MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
  MPI_Type_commit(&spaced);
  MPI_File file;
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  MPI_File_open(MPI_COMM_WORLD, "freed_type.tmp", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                MPI_INFO_NULL, &file);
  // The ranks' integers alternate in the file.
  MPI_File_set_view(file, rank * sizeof(int), MPI_INT, spaced, "native", MPI_INFO_NULL);
  int out[2] = {7, 8}, in[4] = {0};
  MPI_File_write_at_all(file, 0, out, 2, MPI_INT, MPI_STATUS_IGNORE);
  MPI_Datatype vector;
  MPI_Type_vector(2, 1, 2, MPI_INT, &vector);
  MPI_Type_commit(&vector);
  MPI_Request request;
  MPI_File_iread_all(file, in, 1, vector, &request);
  MPI_Type_free(&vector);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  const int wrong = in[2] != 8;
  if (wrong) printf("wrong: read %d, not 8\n", in[2]);
  MPI_File_close(&file);
  MPI_Type_free(&spaced);
  MPI_Finalize();
  return wrong;
}
