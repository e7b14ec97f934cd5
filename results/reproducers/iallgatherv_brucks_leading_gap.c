// MPI_Iallgatherv overruns a temporary buffer if the datatype begins with a gap (MPI 4.1, 6.12.5).
// Set MPIR_CVAR_DEVICE_COLLECTIVES=none and MPIR_CVAR_IALLGATHERV_INTRA_ALGORITHM=tsp_brucks.
// Ranks: 2. It exits 0 if the MPI is right.
#include <mpi.h>
#include <stdio.h>

enum { GAP = 1 << 24 };
static int sent[GAP + 2], received[GAP + 2];

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int place = GAP;
  MPI_Datatype shifted;
  MPI_Type_create_indexed_block(1, 1, &place, MPI_INT, &shifted);
  MPI_Type_commit(&shifted);
  sent[GAP] = 10 + rank;
  const int counts[2] = {1, 1}, places[2] = {0, 1};
  MPI_Request request;
  MPI_Iallgatherv(sent, 1, shifted, received, counts, places, shifted, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  const int wrong = received[GAP] != 10 || received[GAP + 1] != 11;
  if (wrong) printf("wrong: got %d %d, not 10 11\n", received[GAP], received[GAP + 1]);
  MPI_Type_free(&shifted);
  MPI_Finalize();
  return wrong;
}
