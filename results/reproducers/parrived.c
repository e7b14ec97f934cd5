// MPI_Parrived says yes only once all the data of the partition is there (MPI 4.1, 4.2.2).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: p2p/partitioned/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int values[12] = {0}, arrived = 0;
  MPI_Request request;
  if (rank == 0) MPI_Psend_init(values, 6, 2, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  if (rank == 1) MPI_Precv_init(values, 4, 3, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  for (int i = 0; rank == 0 && i < 12; ++i) values[i] = i + 1;
  MPI_Start(&request);
  // The receiver's first partition needs two of the sender's, and only one is ready.
  if (rank == 0) MPI_Pready(0, request);
  for (const double start = MPI_Wtime(); !arrived && MPI_Wtime() - start < 0.5;) {
    if (rank == 0) MPI_Test(&request, &arrived, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Parrived(request, 0, &arrived);
  }
  const int wrong = rank == 1 && arrived && values[2] != 3;
  if (wrong) printf("wrong: the partition is said to have arrived, and ends with %d, not 3\n", values[2]);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) MPI_Pready_range(1, 5, request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
  MPI_Finalize();
  return wrong;
}
