// A long takes 4 bytes in external32, not 8 (MPI 4.1, 14.5.2).
// Ranks: 1. It exits 0 if the MPI is right.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Aint size;
  MPI_Pack_external_size("external32", 1, MPI_LONG, &size);
  const int wrong = size != 4;
  if (wrong) printf("it takes %ld bytes\n", (long)size);
  MPI_Finalize();
  return wrong;
}
