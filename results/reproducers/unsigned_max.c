// MPI_MAX compares unsigned numbers as unsigned (MPI 4.1, 6.9.2).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: collectives/*/m??_unsigned*, collectives/*/m??_uint*, rma/*/m??_uint*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  unsigned long value = rank == 0 ? 1 : ~0UL, most;
  MPI_Allreduce(&value, &most, 1, MPI_UNSIGNED_LONG, MPI_MAX, MPI_COMM_WORLD);
  const int wrong = most != ~0UL;
  if (wrong) printf("wrong: the maximum of 1 and ULONG_MAX is %lu, not ULONG_MAX\n", most);
  MPI_Finalize();
  return wrong;
}
