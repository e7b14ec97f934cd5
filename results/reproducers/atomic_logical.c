// MPI_Accumulate applies a logical operation to a single integer (MPI 4.1, 12.3.4).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: rma/*/l*_*int32/*, rma/*/l*_*int64/*, rma/*/m??_uint32/*, rma/*/b*_int64/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  long cell = 0;
  MPI_Win window;
  MPI_Win_create(&cell, sizeof cell, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  const long yes = 1;
  MPI_Win_fence(0, window);
  MPI_Accumulate(&yes, 1, MPI_LONG, 1 - rank, 0, 1, MPI_LONG, MPI_LOR, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  const int wrong = cell != 1;
  if (wrong) printf("wrong: 0 or 1 is %ld, not 1\n", cell);
  MPI_Finalize();
  return wrong;
}
