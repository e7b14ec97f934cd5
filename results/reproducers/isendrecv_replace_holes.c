// MPI_Isendrecv_replace exchanges the data of a type with holes (MPI 4.1, 3.7.2).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: p2p/isendrecv_replace/strided/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Datatype spaced;
  MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
  MPI_Type_commit(&spaced);
  int values[4] = {rank, -1, 10 + rank, -1};
  MPI_Request request;
  MPI_Isendrecv_replace(values, 2, spaced, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  const int wrong = values[2] != 11 - rank;
  if (wrong) printf("wrong: the second element is %d, not %d\n", values[2], 11 - rank);
  MPI_Type_free(&spaced);
  MPI_Finalize();
  return wrong;
}
