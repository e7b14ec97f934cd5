// A persistent collective keeps its datatype after the program has freed it (MPI 4.1, 5.1.9).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: collectives/*_init/freed_type/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Datatype spaced;
  MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
  MPI_Type_commit(&spaced);
  int values[4] = {0}, wrong = 0;
  MPI_Request request;
  MPI_Bcast_init(values, 2, spaced, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  MPI_Type_free(&spaced);
  for (int start = 1; start <= 3; ++start) {
    if (rank == 0) values[2] = start;
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (values[2] != start) printf("wrong: received %d, not %d\n", values[2], start);
    wrong |= values[2] != start;
  }
  MPI_Request_free(&request);
  MPI_Finalize();
  return wrong;
}
