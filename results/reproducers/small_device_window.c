// A window may be a small part of an allocation (MPI 4.1, 12.2.1).
// Ranks: 2. It exits 0 if the MPI is right.
#include <cuda_runtime_api.h>
#include <mpi.h>

int main(int argc, char** argv) {
  enum { BYTES = 256 };
  void* memory;
  cudaMalloc(&memory, 8 << 20);
  MPI_Init(&argc, &argv);
  MPI_Win window;
  MPI_Win_create(memory, BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_free(&window);
  MPI_Finalize();
  return 0;
}
