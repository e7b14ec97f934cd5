// MPI_Allgather reads the send buffer with the receive type (MPI 4.1, 6.7).
// Set MPIR_CVAR_DEVICE_COLLECTIVES=none and MPIR_CVAR_ALLGATHER_INTRA_ALGORITHM=recexch_doubling.
// Ranks: 2. It exits 0 if the MPI is right.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Datatype every_other;
  MPI_Type_vector(2, 1, 2, MPI_INT, &every_other);
  MPI_Type_commit(&every_other);
  const int sent[3] = {2 * rank, -1, 2 * rank + 1};
  int received[4] = {0};
  MPI_Allgather(sent, 1, every_other, received, 2, MPI_INT, MPI_COMM_WORLD);
  int wrong = 0;
  for (int i = 0; i < 4; ++i) wrong += received[i] != i;
  if (wrong)
    printf("wrong: got %d %d %d %d, not 0 1 2 3\n", received[0], received[1], received[2], received[3]);
  MPI_Type_free(&every_other);
  MPI_Finalize();
  return wrong != 0;
}
