// A hundred messages of 2 MiB in device memory can be under way at once (MPI 4.1, 3.7).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: ipc/*_in_flight/*
#include <cuda_runtime.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#define GPU 0
#define ALLOCATE(pointer, bytes) cudaMalloc((void**)&pointer, bytes)
#define RELEASE(pointer, bytes) cudaFree(pointer)

enum { BUFFERS = 100, BYTES = 2 << 20 };

int main(int argc, char** argv) {
  cudaSetDevice(GPU);
  cudaFree(0);  // This call creates the CUDA context.
  MPI_Init(&argc, &argv);
  int rank, wrong = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  static char host[BYTES], *buffers[BUFFERS];
  static MPI_Request requests[BUFFERS];
  for (int b = 0; b < BUFFERS; ++b) {
    ALLOCATE(buffers[b], BYTES);
    memset(host, rank == 0 ? b + 1 : 0, BYTES);
    cudaMemcpy(buffers[b], host, BYTES, cudaMemcpyDefault);
    cudaDeviceSynchronize();
  }
  for (int b = 0; b < BUFFERS; ++b) {
    if (rank == 0) MPI_Isend(buffers[b], BYTES, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &requests[b]);
    if (rank == 1) MPI_Irecv(buffers[b], BYTES, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &requests[b]);
  }
  MPI_Waitall(BUFFERS, requests, MPI_STATUSES_IGNORE);
  for (int b = 0; b < BUFFERS; ++b) {
    cudaMemcpy(host, buffers[b], BYTES, cudaMemcpyDefault);
    cudaDeviceSynchronize();
    for (int i = 0; i < BYTES && !wrong; ++i)
      if ((wrong = host[i] != b + 1)) printf("wrong: byte %d is %d, not %d\n", i, host[i], b + 1);
    RELEASE(buffers[b], BYTES);
  }
  MPI_Finalize();
  return wrong;
}
