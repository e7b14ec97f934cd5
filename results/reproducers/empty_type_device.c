// A message of an empty datatype can be sent from device memory (MPI 4.1, 5.1.2).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: datatypes/empty/*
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
  int host[1] = {rank}, *buffer;
  ALLOCATE(buffer, sizeof host);
  cudaMemcpy(buffer, host, sizeof host, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  MPI_Datatype empty;
  MPI_Type_vector(0, 3, 5, MPI_INT, &empty);
  MPI_Type_commit(&empty);
  // MVAPICH turns to IPC only for an address that it has seen before.
  for (int round = 0; round < 3; ++round) {
    if (rank == 0) MPI_Send(buffer, 1, empty, 1, 0, MPI_COMM_WORLD);
    if (rank == 1) MPI_Recv(buffer, 1, empty, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  cudaMemcpy(host, buffer, sizeof host, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  const int wrong = host[0] != rank;
  if (wrong) printf("wrong: the buffer holds %d, not %d\n", host[0], rank);
  MPI_Type_free(&empty);
  RELEASE(buffer, sizeof host);
  MPI_Finalize();
  return wrong;
}
