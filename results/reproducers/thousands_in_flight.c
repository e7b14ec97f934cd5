// Thousands of messages in device memory can be under way at once (MPI 4.1, 3.7.5).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: p2p/wait*, p2p/testall/*, p2p/testany/*, p2p/testsome/*
#include <cuda_runtime.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#define GPU 0
#define ALLOCATE(pointer, bytes) cudaMalloc((void**)&pointer, bytes)
#define RELEASE(pointer, bytes) cudaFree(pointer)

enum { MESSAGES = 3000, EACH = 300, BYTES = MESSAGES * EACH };

int main(int argc, char** argv) {
  cudaSetDevice(GPU);
  cudaFree(0);  // This call creates the CUDA context.
  MPI_Init(&argc, &argv);
  int rank, wrong = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  static char host[BYTES];
  static MPI_Request requests[MESSAGES];
  char* buffer;
  ALLOCATE(buffer, BYTES);
  memset(host, rank == 0, BYTES);
  cudaMemcpy(buffer, host, BYTES, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  for (int m = 0; m < MESSAGES; ++m) {
    if (rank == 0) MPI_Isend(buffer + m * EACH, EACH, MPI_BYTE, 1, m, MPI_COMM_WORLD, &requests[m]);
    if (rank == 1) MPI_Irecv(buffer + m * EACH, EACH, MPI_BYTE, 0, m, MPI_COMM_WORLD, &requests[m]);
  }
  MPI_Waitall(MESSAGES, requests, MPI_STATUSES_IGNORE);
  cudaMemcpy(host, buffer, BYTES, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  int i = 0;
  while (i < BYTES && host[i] == 1) ++i;
  if (i < BYTES) printf("wrong: byte %d is %d, not %d\n", i, host[i], 1);
  wrong = i < BYTES;
  RELEASE(buffer, BYTES);
  MPI_Finalize();
  return wrong;
}
