// Each process chooses the memory of its window by itself (MPI 4.1, 12.2.1).
// Ranks: 2. It exits 0 if the MPI is right.
#include <cuda_runtime_api.h>
#include <mpi.h>
#include <unistd.h>

int main(int argc, char** argv) {
  cudaFree(NULL);
  MPI_Init(&argc, &argv);
  alarm(5);  // This ends a hang.
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int on_host[4];
  void* memory = on_host;
  if (rank == 0) cudaMalloc(&memory, sizeof on_host);
  MPI_Win window;
  MPI_Win_create(memory, sizeof on_host, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_free(&window);
  MPI_Finalize();
  return 0;
}
