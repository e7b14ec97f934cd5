// MPI_Reduce_scatter finds each block by the datatype's true extent instead of its extent (MPI 4.1, 6.10.2).
// Set MPIR_CVAR_DEVICE_COLLECTIVES=none and MPIR_CVAR_REDUCE_SCATTER_INTRA_ALGORITHM=noncommutative.
// Ranks: 2. It exits 0 if the MPI is right.
#include <mpi.h>
#include <stdio.h>

// Each element is the first int of a pair.
static void add(void* in, void* in_out, int* count, MPI_Datatype* type) {
  (void)type;
  for (int i = 0; i < *count; ++i) ((int*)in_out)[2 * i] += ((int*)in)[2 * i];
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Datatype spaced;
  MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
  MPI_Type_commit(&spaced);
  MPI_Op op;
  MPI_Op_create(add, 1, &op);
  const int operands[4] = {21, -1, 21, -1}, counts[2] = {1, 1};
  int sum[2] = {0};
  MPI_Reduce_scatter(operands, sum, counts, spaced, op, MPI_COMM_WORLD);
  if (sum[0] != 42) printf("wrong: got %d, not 42\n", sum[0]);
  MPI_Op_free(&op);
  MPI_Type_free(&spaced);
  MPI_Finalize();
  return sum[0] != 42;
}
