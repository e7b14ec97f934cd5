// The request of MPI_Rget completes only once the data is in device memory (MPI 4.1, 12.3.5).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: rma/rget/create_lock/*, rma/rget_c/*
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
  int host[2] = {7, 0}, *buffer;
  ALLOCATE(buffer, 2 << 20);
  cudaMemcpy(buffer, host, sizeof host, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  // A copy in this stream does not wait for a copy that the MPI has left unfinished.
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  // MVAPICH shares a window by IPC only if the window is large.
  MPI_Win window;
  MPI_Win_create(buffer, 2 << 20, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_lock(MPI_LOCK_SHARED, 1 - rank, 0, window);
  MPI_Request request;
  MPI_Rget(buffer + 1, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  cudaMemcpyAsync(host, buffer, sizeof host, cudaMemcpyDefault, stream);
  cudaStreamSynchronize(stream);
  const int wrong = host[1] != 7;
  if (wrong) printf("wrong: fetched %d, not 7\n", host[1]);
  MPI_Win_unlock(1 - rank, window);
  MPI_Win_free(&window);
  RELEASE(buffer, 2 << 20);
  MPI_Finalize();
  return wrong;
}
