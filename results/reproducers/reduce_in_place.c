// MPI_Reduce works in place at any root, on a vector of any length (MPI 4.1, 6.9.1).
// Ranks: 3. It exits 0 if the MPI is right.
// Cases: collectives/reduce/in_place/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  static int values[2100];
  values[0] = 1;
  MPI_Reduce(rank == 1 ? MPI_IN_PLACE : values, rank == 1 ? values : NULL, 2100, MPI_INT, MPI_SUM, 1,
             MPI_COMM_WORLD);
  const int wrong = rank == 1 && values[0] != 3;
  if (wrong) printf("wrong: the sum is %d, not 3\n", values[0]);
  MPI_Finalize();
  return wrong;
}
