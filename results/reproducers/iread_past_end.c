// A non-blocking read completes at the end of the file, and says how much it read (MPI 4.1, 14.4.1).
// Ranks: 1. It exits 0 if the MPI is right.
// Cases: io/iread*/past_end/*, io/read*_begin/past_end/*
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  alarm(5);  // This ends the program if it hangs.
  int numbers[8] = {0}, count = -1;
  MPI_File file;
  MPI_Request request;
  MPI_Status status;
  MPI_File_open(MPI_COMM_SELF, "iread.tmp", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                MPI_INFO_NULL, &file);
  MPI_File_write_at(file, 0, numbers, 5, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_iread_at(file, 0, numbers, 8, MPI_INT, &request);
  MPI_Wait(&request, &status);
  MPI_Get_count(&status, MPI_INT, &count);
  if (count != 5) printf("wrong: it read %d numbers of a file that has 5\n", count);
  MPI_File_close(&file);
  MPI_Finalize();
  return count != 5;
}
