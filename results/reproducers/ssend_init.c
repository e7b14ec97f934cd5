// A send of MPI_Ssend_init completes only after its receive is posted (MPI 4.1, 3.9).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: p2p/ssend_init*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank, value = 0, wrong = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Request request;
  if (rank == 0) {
    MPI_Ssend_init(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    MPI_Start(&request);
    for (int i = 0; i < 1000 && !wrong; ++i) MPI_Test(&request, &wrong, MPI_STATUS_IGNORE);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank == 0) {
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
  }
  if (wrong) printf("wrong: the send completed before its receive was posted, not after\n");
  MPI_Finalize();
  return wrong;
}
