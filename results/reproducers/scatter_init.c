// A persistent scatter can be started more than once (MPI 4.1, 6.13.4).
// Ranks: 3. It exits 0 if the MPI is right.
// Cases: collectives/scatter_init*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int sent[3] = {1, 2, 3}, received = 0;
  MPI_Request request;
  MPI_Scatter_init(sent, 1, MPI_INT, &received, 1, MPI_INT, 1, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  for (int start = 0; start < 2; ++start) {
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&request);
  const int wrong = received != rank + 1;
  if (wrong) printf("wrong: received %d, not %d\n", received, rank + 1);
  MPI_Finalize();
  return wrong;
}
