// MPI_File_read_ordered reads into device memory (MPI 4.1, 14.4.4).
// Ranks: 1. It exits 0 if the MPI is right.
// Cases: io/read_ordered/*, io/read_ordered_c/*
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
  MPI_File_open(MPI_COMM_WORLD, "ordered.tmp", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                MPI_INFO_NULL, &file);
  int value = 7, *buffer;
  MPI_File_write_at(file, 0, &value, 1, MPI_INT, MPI_STATUS_IGNORE);
  ALLOCATE(buffer, sizeof value);
  const int error = MPI_File_read_ordered(file, buffer, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  cudaMemcpy(&value, buffer, sizeof value, cudaMemcpyDefault);
  const int wrong = error != MPI_SUCCESS || value != 7;
  if (wrong) printf("wrong: the call returned %d and read %d, not MPI_SUCCESS and 7\n", error, value);
  RELEASE(buffer, sizeof value);
  MPI_Finalize();
  return wrong;
}
