// As advice only, a sum overflows in the same way in a long vector as in a short one (MPI 4.1, 6.9.2).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: collectives/*/overflow_*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  unsigned char values[256], sums[256], alone;
  for (int i = 0; i < 256; ++i) values[i] = rank == 0 ? 200 : 100;
  MPI_Allreduce(values, sums, 256, MPI_UINT8_T, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(values, &alone, 1, MPI_UINT8_T, MPI_SUM, MPI_COMM_WORLD);
  const int wrong = sums[0] != alone;
  if (wrong) printf("wrong: 200 + 100 is %d in a vector, and %d alone\n", sums[0], alone);
  MPI_Finalize();
  return wrong;
}
