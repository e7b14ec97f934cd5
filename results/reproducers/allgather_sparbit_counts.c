// MPI_Allgather passes blocks on with the send count and the receive type (MPI 4.1, 6.7).
// Set OMPI_MCA_coll_tuned_use_dynamic_rules=1 and OMPI_MCA_coll_tuned_allgather_algorithm=sparbit.
// Ranks: 2. It exits 0 if the MPI is right.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Datatype pair;
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  const int sent[2] = {2 * rank, 2 * rank + 1};
  int received[4] = {-1, -1, -1, -1};
  MPI_Allgather(sent, 1, pair, received, 2, MPI_INT, MPI_COMM_WORLD);
  int wrong = 0;
  for (int i = 0; i < 4; ++i) wrong += received[i] != i;
  if (wrong)
    printf("wrong: got %d %d %d %d, not 0 1 2 3\n", received[0], received[1], received[2], received[3]);
  MPI_Type_free(&pair);
  MPI_Finalize();
  return wrong != 0;
}
