// MPI_Allreduce frees an invalid pointer if the datatype begins with a gap (MPI 4.1, 6.9.6).
// Set MPIR_CVAR_DEVICE_COLLECTIVES=none and MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM=tree.
// Ranks: 2. It exits 0 if the MPI is right.
#include <mpi.h>
#include <stdio.h>

// Each element is the second int of a pair.
static void add(void* in, void* in_out, int* count, MPI_Datatype* type) {
  (void)type;
  for (int i = 0; i < *count; ++i) ((int*)in_out)[2 * i + 1] += ((int*)in)[2 * i + 1];
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int place = 1;
  MPI_Datatype second, pair;
  MPI_Type_create_indexed_block(1, 1, &place, MPI_INT, &second);
  MPI_Type_create_resized(second, 0, 2 * sizeof(int), &pair);
  MPI_Type_commit(&pair);
  MPI_Op op;
  MPI_Op_create(add, 1, &op);
  const int operand[2] = {0, 21};
  int sum[2] = {0};
  MPI_Allreduce(operand, sum, 1, pair, op, MPI_COMM_WORLD);
  if (sum[1] != 42) printf("wrong: got %d, not 42\n", sum[1]);
  MPI_Op_free(&op);
  MPI_Type_free(&pair);
  MPI_Type_free(&second);
  MPI_Finalize();
  return sum[1] != 42;
}
