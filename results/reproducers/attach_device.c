// Device memory can be attached to a dynamic window (MPI 4.1, 12.2.4).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: rma/*/dynamic_*
#include <cuda_runtime.h>
#include <mpi.h>

#define GPU 0
#define ALLOCATE(pointer, bytes) cudaMalloc((void**)&pointer, bytes)
#define RELEASE(pointer, bytes) cudaFree(pointer)

int main(int argc, char** argv) {
  cudaSetDevice(GPU);
  cudaFree(0);  // This call creates the CUDA context.
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  char* buffer;
  ALLOCATE(buffer, 4096);
  MPI_Win window;
  MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_attach(window, buffer, 4096);  // An error aborts the program.
  MPI_Win_detach(window, buffer);
  MPI_Win_free(&window);
  RELEASE(buffer, 4096);
  MPI_Finalize();
  return 0;
}
