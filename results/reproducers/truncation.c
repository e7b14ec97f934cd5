// A receive that is too short gives MPI_ERR_TRUNCATE, and writes nothing past its end (MPI 4.1, 3.2.4).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: p2p/truncation/host_to_host
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { BYTES = 300000 };

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  static char buffer[BYTES];
  memset(buffer, rank == 0, BYTES);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  if (rank == 0) MPI_Send(buffer, BYTES, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  int error = MPI_ERR_TRUNCATE;
  if (rank == 1) error = MPI_Recv(buffer, BYTES / 2, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Error_class(error, &error);
  const int wrong = error != MPI_ERR_TRUNCATE || (rank == 1 && buffer[BYTES / 2] != 0);
  if (wrong)
    printf("wrong: the error is %d and the next byte %d, not %d and 0\n", error, buffer[BYTES / 2],
           MPI_ERR_TRUNCATE);
  MPI_Finalize();
  return wrong;
}
