// On one rank, MPI_Allgatherv puts the block at its displacement (MPI 4.1, 6.7).
// Ranks: 1. It exits 0 if the MPI is right.
// Cases: collectives/allgatherv/on_1/*, collectives/iallgatherv/on_1/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int sent = 7, received[3] = {0}, one = 1, two = 2;
  MPI_Allgatherv(&sent, 1, MPI_INT, received, &one, &two, MPI_INT, MPI_COMM_SELF);
  const int wrong = received[2] != 7;
  if (wrong) printf("wrong: elements 2 and 0 hold %d and %d, not 7 and 0\n", received[2], received[0]);
  MPI_Finalize();
  return wrong;
}
