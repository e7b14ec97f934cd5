// MPI_Put takes a target of thousands of separate blocks (MPI 4.1, 12.3.1).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: rma/*put/strided/host_to_host, rma/*get/strided/host_to_host
#include <mpi.h>
#include <stdio.h>

enum { BLOCKS = 3001 };

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Datatype spaced;
  MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
  MPI_Type_commit(&spaced);
  static int sent[BLOCKS], cells[2 * BLOCKS];
  MPI_Win window;
  MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  int wrong = 0;
  for (int round = 1; round <= 10; ++round) {
    sent[BLOCKS - 1] = round;
    MPI_Win_fence(0, window);
    MPI_Put(sent, BLOCKS, MPI_INT, 1 - rank, 0, BLOCKS, spaced, window);
    MPI_Win_fence(0, window);
    if (cells[2 * BLOCKS - 2] != round)
      printf("wrong: the last block is %d, not %d\n", cells[2 * BLOCKS - 2], round);
    wrong |= cells[2 * BLOCKS - 2] != round;
  }
  MPI_Win_free(&window);
  MPI_Type_free(&spaced);
  MPI_Finalize();
  return wrong;
}
