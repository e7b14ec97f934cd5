// MPI_Pack_external converts integers in device memory to big-endian (MPI 4.1, 5.3).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: datatypes/pack_external*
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
  int host[2] = {7, 0}, *buffer;
  ALLOCATE(buffer, sizeof host);
  cudaMemcpy(buffer, host, sizeof host, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  MPI_Aint position = 0;
  MPI_Pack_external("external32", buffer, 1, MPI_INT, buffer + 1, 4, &position);
  cudaMemcpy(host, buffer, sizeof host, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  const int last = ((unsigned char*)host)[7], wrong = last != 7;
  if (wrong) printf("wrong: the last packed byte is %d, not 7\n", last);
  RELEASE(buffer, sizeof host);
  MPI_Finalize();
  return wrong;
}
