// MPI_Iallgatherv ignores the displacements on rank 0 (MPI 4.1, 6.12.5).
// Set MPIR_CVAR_DEVICE_COLLECTIVES=none and MPIR_CVAR_IALLGATHERV_INTRA_ALGORITHM=tsp_brucks.
// Ranks: 2. It exits 0 if the MPI is right.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int sent = 10 + rank, counts[2] = {1, 1}, places[2] = {1, 0};
  int received[2] = {0};
  MPI_Request request;
  MPI_Iallgatherv(&sent, 1, MPI_INT, received, counts, places, MPI_INT, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  const int wrong = received[0] != 11 || received[1] != 10;
  if (wrong) printf("wrong: rank %d: got %d %d, not 11 10\n", rank, received[0], received[1]);
  MPI_Finalize();
  return wrong;
}
