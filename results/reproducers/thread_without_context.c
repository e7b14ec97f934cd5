// A thread that has made no CUDA call can send and receive device memory (MPI 4.1, 11.6).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: lifecycle/thread_without_context/*
#include <cuda_runtime.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define GPU 0
#define ALLOCATE(pointer, bytes) cudaMalloc((void**)&pointer, bytes)
#define RELEASE(pointer, bytes) cudaFree(pointer)

enum { BYTES = 1 << 20 };
static int rank;
static char host[BYTES];

static void* transfer(void* buffer) {
  if (rank == 0) MPI_Send(buffer, BYTES, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  if (rank == 1) MPI_Recv(buffer, BYTES, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return NULL;
}

int main(int argc, char** argv) {
  cudaSetDevice(GPU);
  cudaFree(0);  // This call creates the CUDA context.
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  char* buffer;
  ALLOCATE(buffer, BYTES);
  memset(host, rank == 0, BYTES);
  cudaMemcpy(buffer, host, BYTES, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  pthread_t thread;
  pthread_create(&thread, NULL, transfer, buffer);
  pthread_join(thread, NULL);
  cudaMemcpy(host, buffer, BYTES, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  int i = 0;
  while (i < BYTES && host[i] == 1) ++i;
  if (i < BYTES) printf("wrong: byte %d is %d, not %d\n", i, host[i], 1);
  RELEASE(buffer, BYTES);
  MPI_Finalize();
  return i < BYTES;
}
