// A non-blocking read that meets the end of the file never completes (MPI 4.1, 14.4.1).
// Ranks: 1. It exits 0 if the MPI is right.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int numbers[8] = {0}, is_done = 0, count = -1;
  MPI_File file;
  MPI_Request request;
  MPI_Status status;
  MPI_File_open(MPI_COMM_SELF, "iread.tmp", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                MPI_INFO_NULL, &file);
  MPI_File_write_at(file, 0, numbers, 5, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_iread_at(file, 0, numbers, 8, MPI_INT, &request);
  for (const double start = MPI_Wtime(); !is_done && MPI_Wtime() - start < 3;)
    MPI_Test(&request, &is_done, &status);
  if (!is_done) {
    puts("the read has not completed after 3 s");
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Get_count(&status, MPI_INT, &count);
  printf("it read %d numbers of a file that has 5\n", count);
  MPI_File_close(&file);
  MPI_Finalize();
  return count != 5;
}
