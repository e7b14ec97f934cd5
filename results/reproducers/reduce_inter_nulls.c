// Between groups, MPI_Reduce takes NULL for the buffer that a rank does not use (MPI 4.1, 6.9.1).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: collectives/reduce/inter/nulls/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm inter;
  MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - rank, 0, &inter);
  int value = rank == 0 ? 0 : 7;
  if (rank == 0) MPI_Reduce(NULL, &value, 1, MPI_INT, MPI_SUM, MPI_ROOT, inter);
  if (rank == 1) MPI_Reduce(&value, NULL, 1, MPI_INT, MPI_SUM, 0, inter);
  const int wrong = value != 7;
  if (wrong) printf("wrong: the sum is %d, not 7\n", value);
  MPI_Comm_free(&inter);
  MPI_Finalize();
  return wrong;
}
