// MPI_Reduce_scatter_block steps by a type's extent, whatever the operation (MPI 4.1, 6.10.1).
// Ranks: 4. It exits 0 if the MPI is right.
// Cases: collectives/*reduce_scatter_block*/noncommutative_in_place/*
#include <mpi.h>
#include <stdio.h>

static void keep_left(void* in, void* in_out, int* count, MPI_Datatype* type) {
  for (int i = 0; i < *count; ++i) ((int*)in_out)[2 * i] = ((int*)in)[2 * i];
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Datatype spaced;
  MPI_Type_create_resized(MPI_INT, 0, 8, &spaced);
  MPI_Type_commit(&spaced);
  MPI_Op op;
  MPI_Op_create(keep_left, 0, &op);
  int sent[4][2], received[2] = {0};
  for (int i = 0; i < 4; ++i) sent[i][0] = sent[i][1] = 10 * rank + i + 1;
  MPI_Reduce_scatter_block(sent, received, 1, spaced, op, MPI_COMM_WORLD);
  const int wrong = received[0] != rank + 1;
  if (wrong) printf("wrong: received %d, not %d\n", received[0], rank + 1);
  MPI_Finalize();
  return wrong;
}
