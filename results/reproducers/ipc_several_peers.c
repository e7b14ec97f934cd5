// One device buffer can be sent to two ranks at once (MPI 4.1, 3.2).
// Ranks: 3. It exits 0 if the MPI is right.
// Cases: ipc/several_peers/*
#include <cuda_runtime.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#define GPU 0
#define ALLOCATE(pointer, bytes) cudaMalloc((void**)&pointer, bytes)
#define RELEASE(pointer, bytes) cudaFree(pointer)

static int transfer(int rank, char* buffer, int bytes, char value) {
  static char host[2 << 20];
  memset(host, rank == 0 ? value : 0, bytes);
  cudaMemcpy(buffer, host, bytes, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  MPI_Request sends[2];
  for (int i = 0; rank == 0 && i < 2; ++i)
    MPI_Isend(buffer, bytes, MPI_BYTE, i + 1, 0, MPI_COMM_WORLD, &sends[i]);
  if (rank == 0) MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);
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
  ALLOCATE(buffer, 2 << 20);
  for (int round = 0; round < 6; ++round) wrong |= transfer(rank, buffer, 2 << 20, round + 1);
  RELEASE(buffer, 2 << 20);
  MPI_Finalize();
  return wrong;
}
