// MPI_Fetch_and_op adds to device memory, and fetches the old value (MPI 4.1, 12.3.4).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: rma/fetch_and_op/create_*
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
  int host[3] = {3, 4, 0}, *buffer;
  ALLOCATE(buffer, 2 << 20);
  cudaMemcpy(buffer, host, sizeof host, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  // MVAPICH shares a window by IPC only if the window is large.
  MPI_Win window;
  MPI_Win_create(buffer, 2 << 20, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_fence(0, window);
  MPI_Fetch_and_op(buffer + 1, buffer + 2, MPI_INT, 1 - rank, 0, MPI_SUM, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  cudaMemcpy(host, buffer, sizeof host, cudaMemcpyDefault);
  const int wrong = host[0] != 7 || host[2] != 3;
  if (wrong) printf("wrong: left %d and fetched %d, not 7 and 3\n", host[0], host[2]);
  RELEASE(buffer, 2 << 20);
  MPI_Finalize();
  return wrong;
}
