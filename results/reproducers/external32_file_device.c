// Device memory can be written to and read from a file in external32 (MPI 4.1, 14.5.2).
// Ranks: 1. It exits 0 if the MPI is right.
// Cases: io/*/external32/*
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
  MPI_File file;
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  MPI_File_open(MPI_COMM_SELF, "external32.tmp", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                MPI_INFO_NULL, &file);
  int host[2] = {7, 0}, *buffer;
  ALLOCATE(buffer, sizeof host);
  cudaMemcpy(buffer, host, sizeof host, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "external32", MPI_INFO_NULL);
  MPI_File_write_at(file, 0, buffer, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_read_at(file, 0, buffer + 1, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  cudaMemcpy(host, buffer, sizeof host, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  const int wrong = host[1] != 7;
  if (wrong) printf("wrong: read %d, not 7\n", host[1]);
  RELEASE(buffer, sizeof host);
  MPI_Finalize();
  return wrong;
}
