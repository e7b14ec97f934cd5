// Between groups, MPI_Ibcast delivers the data of any root (MPI 4.1, 6.2.2).
// Ranks: 5. It exits 0 if the MPI is right.
// Cases: collectives/ibcast/inter/*, collectives/bcast_init/inter/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm local, inter;
  MPI_Comm_split(MPI_COMM_WORLD, rank < 2, rank, &local);
  MPI_Intercomm_create(local, 0, MPI_COMM_WORLD, rank < 2 ? 2 : 0, 0, &inter);
  int value = rank == 1 ? 7 : 0;
  MPI_Request request;
  MPI_Ibcast(&value, 1, MPI_INT, rank == 0 ? MPI_PROC_NULL : rank == 1 ? MPI_ROOT : 1, inter, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  const int wrong = rank >= 2 && value != 7;
  if (wrong) printf("wrong: received %d, not 7\n", value);
  MPI_Finalize();
  return wrong;
}
