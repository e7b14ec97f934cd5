// A block that is sent downwards arrives from above, even if both neighbours are one rank (MPI 4.1, 8.6.2).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: collectives/*neighbor_alltoall/periodic_*, collectives/neighbor_alltoall_init/periodic_*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int two = 2, periodic = 1;
  MPI_Comm ring;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &two, &periodic, 0, &ring);
  int sent[2] = {10, 20}, received[2] = {0};
  MPI_Request request;
  MPI_Ineighbor_alltoall(sent, 1, MPI_INT, received, 1, MPI_INT, ring, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  const int wrong = received[0] != 20 || received[1] != 10;
  if (wrong) printf("wrong: received %d and %d, not 20 and 10\n", received[0], received[1]);
  MPI_Finalize();
  return wrong;
}
