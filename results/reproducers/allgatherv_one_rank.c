// On one rank, MPI_Allgatherv ignores the displacement (MPI 4.1, 6.7).
// Ranks: 1. It exits 0 if the MPI is right.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int sent = 7, received[3] = {0}, one = 1, two = 2;
  MPI_Allgatherv(&sent, 1, MPI_INT, received, &one, &two, MPI_INT, MPI_COMM_SELF);
  const int wrong = received[2] != 7;
  if (wrong) printf("element 2 holds %d, and element 0 holds %d\n", received[2], received[0]);
  MPI_Finalize();
  return wrong;
}
