// An ordinary CUDA and MPI program, which knows nothing of Gamut. It needs an MPI that takes device memory.
#include <cuda_runtime_api.h>
#include <mpi.h>

#include <cstdlib>

int main(int argc, char** argv) {
  void* token = nullptr;
  if (cudaMalloc(&token, sizeof(int)) != cudaSuccess) return EXIT_FAILURE;
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int left = (rank + size - 1) % size;

  cudaMemcpy(token, &rank, sizeof(int), cudaMemcpyHostToDevice);
  cudaDeviceSynchronize();
  MPI_Sendrecv_replace(token, 1, MPI_INT, (rank + 1) % size, 0, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  int received = -1;
  cudaMemcpy(&received, token, sizeof(int), cudaMemcpyDeviceToHost);

  MPI_Finalize();
  cudaFree(token);
  return received == left ? EXIT_SUCCESS : EXIT_FAILURE;
}
