// A persistent gather reads its send buffer when it is started (MPI 4.1, 6.13.3).
// Ranks: 3. It exits 0 if the MPI is right.
// Cases: collectives/gather_init*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int sent = 0, received[3] = {0};
  MPI_Request request;
  MPI_Gather_init(&sent, 1, MPI_INT, received, 1, MPI_INT, 1, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  sent = rank + 1;
  MPI_Start(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
  const int wrong = rank == 1 && (received[0] != 1 || received[1] != 2 || received[2] != 3);
  if (wrong) printf("wrong: gathered %d %d %d, not 1 2 3\n", received[0], received[1], received[2]);
  MPI_Finalize();
  return wrong;
}
