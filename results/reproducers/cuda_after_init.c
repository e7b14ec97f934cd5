// Device memory can be sent if the first CUDA call comes after MPI_Init (MPI 4.1, 11.2.1).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: lifecycle/cuda_after_init/*
#include <cuda_runtime.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#define GPU 0
#define ALLOCATE(pointer, bytes) cudaMalloc((void**)&pointer, bytes)
#define RELEASE(pointer, bytes) cudaFree(pointer)

static int transfer(int rank, char* buffer, int bytes, char value) {
  static char host[1 << 20];
  memset(host, rank == 0 ? value : 0, bytes);
  cudaMemcpy(buffer, host, bytes, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  if (rank == 0) MPI_Send(buffer, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  if (rank != 0) MPI_Recv(buffer, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  cudaMemcpy(host, buffer, bytes, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  int i = 0;
  while (i < bytes && host[i] == value) ++i;
  if (i < bytes) printf("wrong: byte %d is %d, not %d\n", i, host[i], value);
  return i < bytes;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  cudaSetDevice(GPU);
  cudaFree(0);  // This call creates the CUDA context.
  char* buffer;
  ALLOCATE(buffer, 1 << 20);
  const int wrong = transfer(rank, buffer, 61, 1) | transfer(rank, buffer, 1 << 20, 2);
  RELEASE(buffer, 1 << 20);
  MPI_Finalize();
  return wrong;
}
