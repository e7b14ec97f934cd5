// MPI_Alltoallw takes its displacements in bytes, on one rank too (MPI 4.1, 6.8).
// Ranks: 1. It exits 0 if the MPI is right.
// Cases: collectives/alltoallw/on_1/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int sent = 7, received[8] = {0}, one = 1, zero = 0, four = 4;
  MPI_Datatype type = MPI_INT;
  MPI_Alltoallw(&sent, &one, &zero, &type, received, &one, &four, &type, MPI_COMM_SELF);
  const int wrong = received[1] != 7;
  if (wrong) printf("wrong: bytes 4 and 16 hold %d and %d, not 7 and 0\n", received[1], received[4]);
  MPI_Finalize();
  return wrong;
}
