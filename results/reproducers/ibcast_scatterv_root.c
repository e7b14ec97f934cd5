// MPI_Ibcast spoils the data, even the root's, if the root is not rank 0 (MPI 4.1, 6.12.2).
// Set MPIR_CVAR_DEVICE_COLLECTIVES=none and MPIR_CVAR_IBCAST_INTRA_ALGORITHM=tsp_scatterv_ring_allgatherv.
// Ranks: 4. It exits 0 if the MPI is right.
#include <mpi.h>
#include <stdio.h>

enum { N = 8, ROOT = 2 };

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // The second half of the array shows a write beyond the buffer.
  int data[2 * N];
  for (int i = 0; i < 2 * N; ++i) data[i] = rank == ROOT && i < N ? i : -1;
  MPI_Request request;
  MPI_Ibcast(data, N, MPI_INT, ROOT, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  int wrong = 0;
  for (int i = 0; i < 2 * N; ++i) wrong += data[i] != (i < N ? i : -1);
  if (wrong) printf("wrong: rank %d: %d elements\n", rank, wrong);
  MPI_Finalize();
  return wrong != 0;
}
