// A collective read past the end of a file reports only what it read (MPI 4.1, 14.4.1).
// Ranks: 3. It exits 0 if the MPI is right.
// Cases: io/read_at_all/past_end/*, io/read_all/past_end/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "read_all_past_end.tmp",
                MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
  int data[10] = {0}, count;
  MPI_Status status;
  MPI_File_write_at_all(file, 16 * rank, data, 4, MPI_INT, &status);
  MPI_File_sync(file);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_sync(file);
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  MPI_File_read_at_all(file, 4 * rank, data, rank < 2 ? 4 : 10, MPI_INT, &status);
  MPI_Get_count(&status, MPI_INT, &count);
  MPI_File_close(&file);
  const int wrong = count != 4;
  if (wrong) printf("wrong: read %d integers where there were 4\n", count);
  MPI_Finalize();
  return wrong;
}
