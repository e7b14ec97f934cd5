// MPI_MAX compares values of MPI_OFFSET as signed (MPI 4.1, 6.9.2).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: collectives/*/m??_offset/*, rma/*/m??_offset/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Offset value = rank == 0 ? 1 : -1, most;
  MPI_Allreduce(&value, &most, 1, MPI_OFFSET, MPI_MAX, MPI_COMM_WORLD);
  const int wrong = most != 1;
  if (wrong) printf("wrong: the maximum of 1 and -1 is %lld, not 1\n", (long long)most);
  MPI_Finalize();
  return wrong;
}
