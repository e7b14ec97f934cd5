// The callback of an attribute of MPI_COMM_SELF can send during MPI_Finalize (MPI 4.1, 11.2.4).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: lifecycle/message_during_finalize/*
#include <cuda_runtime.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#define GPU 0
#define ALLOCATE(pointer, bytes) cudaMalloc((void**)&pointer, bytes)
#define RELEASE(pointer, bytes) cudaFree(pointer)

static int rank;
static char host[1 << 20];

static int send_last(MPI_Comm self, int key, void* buffer, void* state) {
  if (rank == 0) return MPI_Send(buffer, 1 << 20, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  return MPI_Recv(buffer, 1 << 20, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) {
  cudaSetDevice(GPU);
  cudaFree(0);  // This call creates the CUDA context.
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  char* buffer;
  ALLOCATE(buffer, 1 << 20);
  int key;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, send_last, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, buffer);
  memset(host, rank == 0, sizeof host);
  cudaMemcpy(buffer, host, sizeof host, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  MPI_Finalize();
  cudaMemcpy(host, buffer, sizeof host, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  int i = 0;
  while (i < 1 << 20 && host[i] == 1) ++i;
  if (i < 1 << 20) printf("wrong: byte %d is %d, not %d\n", i, host[i], 1);
  RELEASE(buffer, 1 << 20);
  return i < 1 << 20;
}
