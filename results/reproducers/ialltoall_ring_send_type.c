// MPI_Ialltoall reads the send buffer with the receive type (MPI 4.1, 6.12.6).
// Set MPIR_CVAR_DEVICE_COLLECTIVES=none and MPIR_CVAR_IALLTOALL_INTRA_ALGORITHM=tsp_ring.
// Ranks: 2. It exits 0 if the MPI is right.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Datatype spaced;
  MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
  MPI_Type_commit(&spaced);
  const int sent[4] = {10 * rank, -1, 10 * rank + 1, -1};
  int received[2] = {0};
  MPI_Request request;
  MPI_Ialltoall(sent, 1, spaced, received, 1, MPI_INT, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  const int wrong = received[0] != rank || received[1] != 10 + rank;
  if (wrong)
    printf("wrong: rank %d: got %d %d, not %d %d\n", rank, received[0], received[1], rank, 10 + rank);
  MPI_Type_free(&spaced);
  MPI_Finalize();
  return wrong;
}
