// A datatype can give the address of device memory, with MPI_BOTTOM as the buffer (MPI 4.1, 5.1.12).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: datatypes/bottom/*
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
  int host[3] = {0, 0, rank == 0 ? 7 : 0}, *buffer;
  ALLOCATE(buffer, sizeof host);
  cudaMemcpy(buffer, host, sizeof host, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  MPI_Aint addresses[2];
  MPI_Get_address(buffer, &addresses[0]);
  MPI_Get_address(buffer + 2, &addresses[1]);
  MPI_Datatype type;
  MPI_Type_create_hindexed_block(2, 1, addresses, MPI_INT, &type);
  MPI_Type_commit(&type);
  if (rank == 0) MPI_Send(MPI_BOTTOM, 1, type, 1, 0, MPI_COMM_WORLD);
  if (rank == 1) MPI_Recv(MPI_BOTTOM, 1, type, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  cudaMemcpy(host, buffer, sizeof host, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  const int wrong = host[2] != 7;
  if (wrong) printf("wrong: received %d, not 7\n", host[2]);
  MPI_Type_free(&type);
  RELEASE(buffer, sizeof host);
  MPI_Finalize();
  return wrong;
}
