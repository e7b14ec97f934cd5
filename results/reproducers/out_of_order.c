// A later message can be received while a long one still waits for its receive (MPI 4.1, 3.5).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: p2p/bsend/*, p2p/ibsend/*, p2p/bsend_init/*, p2p/in_order/*, p2p/by_tag/*, p2p/by_communicator/*
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  alarm(5);  // This ends the program if it hangs.
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  static char first[1 << 20];
  int second = rank == 0 ? 7 : 0;
  if (rank == 0) {
    MPI_Request request;
    MPI_Isend(first, sizeof first, MPI_BYTE, 1, 1, MPI_COMM_WORLD, &request);
    MPI_Send(&second, 1, MPI_INT, 1, 2, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  } else {
    MPI_Recv(&second, 1, MPI_INT, 0, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(first, sizeof first, MPI_BYTE, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  const int wrong = second != 7;
  if (wrong) printf("wrong: received %d, not 7\n", second);
  MPI_Finalize();
  return wrong;
}
