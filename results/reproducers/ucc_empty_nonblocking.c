// An empty MPI_Iallgather never completes under UCC (MPI 4.1, 6.12.5).
// Set OMPI_MCA_coll_ucc_enable=1 and OMPI_MCA_coll_ucc_priority=100.
// Ranks: 2. It exits 0 if the MPI is right.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int sent = 0, received = 0, done = 0;
  MPI_Request request;
  MPI_Iallgather(&sent, 0, MPI_INT, &received, 0, MPI_INT, MPI_COMM_WORLD, &request);
  const double end = MPI_Wtime() + 1;
  while (!done && MPI_Wtime() < end) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  if (!done) {
    printf("wrong: not complete after a second\n");
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
  return 0;
}
