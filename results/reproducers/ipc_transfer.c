// Messages arrive from the start and from the middle of a device allocation (MPI 4.1, 3.2).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: ipc/transfer/*, ipc/interior/*, pingpong/blocking/*
#include <cuda_runtime.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#define GPU 0
#define ALLOCATE(pointer, bytes) cudaMalloc((void**)&pointer, bytes)
#define RELEASE(pointer, bytes) cudaFree(pointer)

static int transfer(int rank, char* buffer, int bytes, char value) {
  static char host[4 << 20];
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
  cudaSetDevice(GPU);
  cudaFree(0);  // This call creates the CUDA context.
  MPI_Init(&argc, &argv);
  int rank, wrong = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  char* buffer;
  ALLOCATE(buffer, 8 << 20);
  for (int i = 0; i < 16; ++i) wrong |= transfer(rank, buffer + i / 8 * (i + rank) * 200003, 4 << 20, i + 1);
  RELEASE(buffer, 8 << 20);
  MPI_Finalize();
  return wrong;
}
