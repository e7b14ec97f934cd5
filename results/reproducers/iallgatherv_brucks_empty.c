// An empty MPI_Iallgatherv fails with "Out of memory" if rank 0 gives no receive buffer (MPI 4.1, 6.12.5).
// Set MPIR_CVAR_DEVICE_COLLECTIVES=none and MPIR_CVAR_IALLGATHERV_INTRA_ALGORITHM=tsp_brucks.
// Ranks: 2. It exits 0 if the MPI is right.
#include <mpi.h>
#include <stddef.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int sent = 0, zeros[2] = {0, 0};
  MPI_Request request;
  MPI_Iallgatherv(&sent, 0, MPI_INT, NULL, zeros, zeros, MPI_INT, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return 0;
}
