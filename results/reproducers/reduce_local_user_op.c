// A user's operation is a function of the host, so it cannot read device memory (MPI 4.1, 6.9.5).
// Ranks: 1. It exits 0 if the MPI is right.
#include <cuda_runtime_api.h>
#include <mpi.h>

static void add(void* in, void* in_out, int* count, MPI_Datatype* type) {
  (void)type;
  for (int i = 0; i < *count; ++i) ((int*)in_out)[i] += ((int*)in)[i];
}

int main(int argc, char** argv) {
  int* values;
  cudaMalloc((void**)&values, 2 * sizeof(int));
  cudaMemset(values, 0, 2 * sizeof(int));
  cudaDeviceSynchronize();
  MPI_Init(&argc, &argv);
  MPI_Op op;
  MPI_Op_create(add, 1, &op);
  MPI_Reduce_local(values, values + 1, 1, MPI_INT, op);
  MPI_Op_free(&op);
  MPI_Finalize();
  return 0;
}
