// A put lands at its target in an allocated window of any size (MPI 4.1, 12.2.2).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: rma/put/allocate_odd_size/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int* cells;
  MPI_Win window;
  MPI_Win_allocate(5 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &window);
  const int sent = 7;
  cells[2] = 0;
  MPI_Win_fence(0, window);
  MPI_Put(&sent, 1, MPI_INT, 1 - rank, 2, 1, MPI_INT, window);
  MPI_Win_fence(0, window);
  const int wrong = cells[2] != 7;
  if (wrong) printf("wrong: rank %d holds %d, not 7\n", rank, cells[2]);
  MPI_Win_free(&window);
  MPI_Finalize();
  return wrong;
}
