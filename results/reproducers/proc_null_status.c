// The status of MPI_Irecv from MPI_PROC_NULL names another source (MPI 4.1, 3.10).
// Ranks: 1. It exits 0 if the MPI is right.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int value;
  MPI_Request request;
  MPI_Status status;
  MPI_Irecv(&value, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, &status);
  const int wrong = status.MPI_SOURCE != MPI_PROC_NULL || status.MPI_TAG != MPI_ANY_TAG;
  if (wrong) printf("source %d, tag %d\n", status.MPI_SOURCE, status.MPI_TAG);
  MPI_Finalize();
  return wrong;
}
