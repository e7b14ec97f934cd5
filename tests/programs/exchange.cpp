// A user's program for `gamut watch`: rank 0 sends device memory to rank 1, which checks it. The argument
// names the mistake that it makes, if any.
#include <cuda_runtime_api.h>
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

int main(int argc, char** argv) {
  constexpr int kSize = 1 << 20;
  const std::string mistake = argc > 1 ? argv[1] : "";
  void* device = nullptr;
  void* pinned = nullptr;
  cudaStream_t stream = nullptr;
  if (cudaMalloc(&device, kSize) != cudaSuccess) return 9;
  cudaMallocHost(&pinned, kSize);
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  if (mistake == "abort" && rank == 1) MPI_Abort(MPI_COMM_WORLD, 0);
  long wrong = 0;
  for (char value = 1; value <= 20; ++value) {
    if (rank == 0) {
      std::memset(pinned, value, kSize);
      cudaMemcpyAsync(device, pinned, kSize, cudaMemcpyHostToDevice, stream);
      if (mistake != "send_early") cudaStreamSynchronize(stream);
      MPI_Send(device, kSize, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
      cudaStreamSynchronize(stream);
    } else if (rank == 1) {
      MPI_Recv(device, kSize, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      cudaMemcpy(pinned, device, kSize, cudaMemcpyDeviceToHost);
      const char* bytes = static_cast<const char*>(pinned);
      wrong += std::count(bytes, bytes + kSize, value) != kSize ? 1 : 0;
    }
  }
  if (rank == 1) std::printf("%ld messages in error\n", wrong);
  MPI_Barrier(MPI_COMM_WORLD);

  if (mistake == "touch") *static_cast<volatile char*>(device) = 0;
  if (mistake == "hang") pause();
  if (mistake == "assert") std::abort();
  cudaFree(device);
  if (mistake == "use_after_free") cudaMemcpy(pinned, device, 1, cudaMemcpyDeviceToHost);
  if (mistake == "send_freed") MPI_Send(device, 8, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD);
  MPI_Finalize();
  return wrong == 0 ? 0 : 1;
}
