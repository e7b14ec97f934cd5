// A persistent reduction keeps its operation after the program has freed it (MPI 4.1, 2.5.1).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: collectives/*_init/user_op/freed/*
#include <mpi.h>
#include <stdio.h>

static void add(void* in, void* in_out, int* count, MPI_Datatype* type) {
  for (int i = 0; i < *count; ++i) ((int*)in_out)[i] += ((int*)in)[i];
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Op op;
  MPI_Op_create(add, 1, &op);
  int value, sum, wrong = 0;
  MPI_Request request;
  MPI_Allreduce_init(&value, &sum, 1, MPI_INT, op, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  MPI_Op_free(&op);
  for (value = 1; value <= 3; ++value) {
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (sum != 2 * value) printf("wrong: the sum is %d, not %d\n", sum, 2 * value);
    wrong |= sum != 2 * value;
  }
  MPI_Request_free(&request);
  MPI_Finalize();
  return wrong;
}
