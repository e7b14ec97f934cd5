// MPI_Allreduce overruns a temporary buffer if the datatype begins with a gap (MPI 4.1, 6.9.6).
// It needs no setting, because Open MPI chooses its ring algorithm for this size.
// Ranks: 2. It exits 0 if the MPI is right.
#include <mpi.h>
#include <stdio.h>

enum { GAP = 1 << 24, N = 1024 };
static int operands[GAP + N], sums[GAP + N];

static void add(void* in, void* in_out, int* count, MPI_Datatype* type) {
  (void)type;
  for (int i = 0; i < *count; ++i) ((int*)in_out)[GAP + i] += ((int*)in)[GAP + i];
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int place = GAP;
  MPI_Datatype shifted;
  MPI_Type_create_indexed_block(1, 1, &place, MPI_INT, &shifted);
  MPI_Type_commit(&shifted);
  MPI_Op op;
  MPI_Op_create(add, 1, &op);
  for (int i = 0; i < N; ++i) operands[GAP + i] = 21;
  MPI_Allreduce(operands, sums, N, shifted, op, MPI_COMM_WORLD);
  int wrong = 0;
  for (int i = 0; i < N; ++i) wrong += sums[GAP + i] != 42;
  if (wrong) printf("wrong: %d sums\n", wrong);
  MPI_Op_free(&op);
  MPI_Type_free(&shifted);
  MPI_Finalize();
  return wrong != 0;
}
