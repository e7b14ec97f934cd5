// MPI_Reduce_local adds integers in device memory (MPI 4.1, 6.9.7).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: collectives/reduce_local*
#include <cuda_runtime.h>
#include <mpi.h>
#include <stdio.h>

#define GPU 0
#define ALLOCATE(pointer, bytes) cudaMalloc((void**)&pointer, bytes)
#define RELEASE(pointer, bytes) cudaFree(pointer)

int main(int argc, char** argv) {
  cudaSetDevice(GPU);
  cudaFree(0);  // This call creates the CUDA context.
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int host[2] = {3, 4}, *buffer;
  ALLOCATE(buffer, sizeof host);
  cudaMemcpy(buffer, host, sizeof host, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  MPI_Reduce_local(buffer, buffer + 1, 1, MPI_INT, MPI_SUM);
  cudaMemcpy(host, buffer, sizeof host, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  const int wrong = host[1] != 7;
  if (wrong) printf("wrong: 3 + 4 is %d, not 7\n", host[1]);
  RELEASE(buffer, sizeof host);
  MPI_Finalize();
  return wrong;
}
