// A read into device memory ends at the end of the file, and says how much it read (MPI 4.1, 14.4.1).
// Ranks: 1. It exits 0 if the MPI is right.
// Cases: io/read*/past_end/*
#include <cuda_runtime.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

#define GPU 0
#define ALLOCATE(pointer, bytes) cudaMalloc((void**)&pointer, bytes)
#define RELEASE(pointer, bytes) cudaFree(pointer)

int main(int argc, char** argv) {
  cudaSetDevice(GPU);
  cudaFree(0);  // This call creates the CUDA context.
  MPI_Init(&argc, &argv);
  alarm(5);  // This ends the program if it hangs.
  MPI_File file;
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  MPI_File_open(MPI_COMM_SELF, "past_end.tmp", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                MPI_INFO_NULL, &file);
  int host[8] = {0}, *buffer, count;
  ALLOCATE(buffer, sizeof host);
  MPI_Status status;
  MPI_File_write_at(file, 0, host, 5, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_read_at(file, 0, buffer, 8, MPI_INT, &status);
  MPI_Get_count(&status, MPI_INT, &count);
  MPI_File_close(&file);
  const int wrong = count != 5;
  if (wrong) printf("wrong: read %d integers, not 5\n", count);
  RELEASE(buffer, sizeof host);
  MPI_Finalize();
  return wrong;
}
