// MPI_Neighbor_alltoallw serves a rank with more sources than destinations (MPI 4.1, 8.6.2).
// Ranks: 3. It exits 0 if the MPI is right.
// Cases: collectives/*neighbor_alltoallw*/dist_graph/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // Ranks 1 and 2 send to rank 0, which sends to nobody.
  const int sources[2] = {1, 2}, destination = 0, ones[2] = {1, 1};
  MPI_Comm graph;
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, rank == 0 ? 2 : 0, sources, ones, rank != 0, &destination,
                                 ones, MPI_INFO_NULL, 0, &graph);
  const MPI_Aint places[2] = {0, sizeof(int)};
  const MPI_Datatype types[2] = {MPI_INT, MPI_INT};
  int received[2] = {0};
  MPI_Neighbor_alltoallw(&rank, ones, places, types, received, ones, places, types, graph);
  const int wrong = rank == 0 && (received[0] != 1 || received[1] != 2);
  if (wrong) printf("wrong: received %d and %d, not 1 and 2\n", received[0], received[1]);
  MPI_Comm_free(&graph);
  MPI_Finalize();
  return wrong;
}
