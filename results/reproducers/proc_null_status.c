// The status of MPI_Irecv from MPI_PROC_NULL has that source, and MPI_ANY_TAG (MPI 4.1, 3.10).
// Ranks: 1. It exits 0 if the MPI is right.
// Cases: p2p/proc_null/*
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
  if (wrong)
    printf("wrong: source %d and tag %d, not MPI_PROC_NULL and MPI_ANY_TAG\n", status.MPI_SOURCE,
           status.MPI_TAG);
  MPI_Finalize();
  return wrong;
}
