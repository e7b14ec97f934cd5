// The status of MPI_Isendrecv describes the message that it received (MPI 4.1, 3.7.2).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: p2p/isendrecv*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int sent[3] = {0}, received[3], count;
  MPI_Request request;
  MPI_Status status = {0};
  MPI_Isendrecv(sent, 3, MPI_INT, 1 - rank, 9, received, 3, MPI_INT, 1 - rank, 9, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, &status);
  MPI_Get_count(&status, MPI_INT, &count);
  const int wrong = status.MPI_SOURCE != 1 - rank || status.MPI_TAG != 9 || count != 3;
  if (wrong)
    printf("wrong: source %d, tag %d and count %d, not %d, 9 and 3\n", status.MPI_SOURCE, status.MPI_TAG,
           count, 1 - rank);
  MPI_Finalize();
  return wrong;
}
