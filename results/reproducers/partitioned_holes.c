// Each partition begins at a multiple of the datatype's extent (MPI 4.1, 4.2.1).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: p2p/partitioned/strided/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Datatype spaced;
  MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
  MPI_Type_commit(&spaced);
  int values[4] = {0};
  if (rank == 0) values[2] = 7;
  MPI_Request request;
  if (rank == 0) MPI_Psend_init(values, 2, 1, spaced, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  if (rank == 1) MPI_Precv_init(values, 2, 1, spaced, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  if (rank == 0) MPI_Pready_range(0, 1, request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  const int wrong = values[2] != 7;
  if (wrong) printf("wrong: the second partition holds %d, not 7\n", values[2]);
  MPI_Request_free(&request);
  MPI_Type_free(&spaced);
  MPI_Finalize();
  return wrong;
}
