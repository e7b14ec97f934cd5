// Ranks on one node can allocate a shared window, and put data into it (MPI 4.1, 12.2.3).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: rma/*/shared_*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int* cell;
  MPI_Win window;
  MPI_Win_allocate_shared(sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cell, &window);
  const int sent = 7;
  *cell = 0;
  MPI_Win_fence(0, window);
  MPI_Put(&sent, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window);
  MPI_Win_fence(0, window);
  const int wrong = *cell != 7;
  if (wrong) printf("wrong: the window holds %d, not 7\n", *cell);
  MPI_Win_free(&window);
  MPI_Finalize();
  return wrong;
}
