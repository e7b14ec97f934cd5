// A file in external32 holds its integers in big-endian order (MPI 4.1, 14.5.2).
// Ranks: 1. It exits 0 if the MPI is right.
// Cases: io/*/external32/host_to_host
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_File file;
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  MPI_File_open(MPI_COMM_SELF, "external32.tmp", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                MPI_INFO_NULL, &file);
  int values[2] = {7, 0};
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "external32", MPI_INFO_NULL);
  MPI_File_write_at(file, 0, values, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_read_at(file, 0, values + 1, 1, MPI_INT, MPI_STATUS_IGNORE);
  unsigned char bytes[4] = {0};
  MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
  MPI_File_read_at(file, 0, bytes, 4, MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  const int wrong = bytes[3] != 7 || values[1] != 7;
  if (wrong) printf("wrong: the file ends with %d and reads as %d, not 7 and 7\n", bytes[3], values[1]);
  MPI_Finalize();
  return wrong;
}
