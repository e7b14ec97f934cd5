// A device buffer that was sent and then freed can be allocated again (MPI 4.1, 3.2).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: ipc/freed/*
#include <cuda.h>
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
  int rank, wrong = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  size_t available, total;
  cudaMemGetInfo(&available, &total);
  const size_t bytes = available / 16 >> 21 << 21;
  for (int round = 0; round < 24 && !wrong; ++round) {
    char* buffer = NULL;
    ALLOCATE(buffer, bytes);
    wrong = buffer == NULL;
    if (wrong) printf("wrong: the device is full after %d buffers, though all were freed\n", round);
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    if (!wrong && rank == 0) MPI_Send(buffer, 1 << 20, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    if (!wrong && rank == 1) MPI_Recv(buffer, 1 << 20, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (buffer != NULL) RELEASE(buffer, bytes);
    // A cache drops a mapping when its address is used again, so the next buffer gets another address.
    CUdeviceptr reserved;
    cuMemAddressReserve(&reserved, bytes, 0, 0, 0);
  }
  MPI_Finalize();
  return wrong;
}
