// MPI_Unpack_external converts big-endian integers in device memory (MPI 4.1, 5.3).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: datatypes/unpack_external*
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
  int host[2] = {0, 0}, *buffer;
  ALLOCATE(buffer, sizeof host);
  ((unsigned char*)host)[3] = 7;
  cudaMemcpy(buffer, host, sizeof host, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  MPI_Aint position = 0;
  MPI_Unpack_external("external32", buffer, 4, &position, buffer + 1, 1, MPI_INT);
  cudaMemcpy(host, buffer, sizeof host, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  const int wrong = host[1] != 7;
  if (wrong) printf("wrong: unpacked %d, not 7\n", host[1]);
  RELEASE(buffer, sizeof host);
  MPI_Finalize();
  return wrong;
}
