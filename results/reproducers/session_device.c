// A communicator that is made from a session carries device memory (MPI 4.1, 11.3).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: lifecycle/session*, lifecycle/alloc_kinds/granted/*
#include <cuda_runtime.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#define GPU 0
#define ALLOCATE(pointer, bytes) cudaMalloc((void**)&pointer, bytes)
#define RELEASE(pointer, bytes) cudaFree(pointer)

static int transfer(int rank, char* buffer, int bytes, char value, MPI_Comm comm) {
  static char host[1 << 20];
  memset(host, rank == 0 ? value : 0, bytes);
  cudaMemcpy(buffer, host, bytes, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  if (rank == 0) MPI_Send(buffer, bytes, MPI_BYTE, 1, 0, comm);
  if (rank != 0) MPI_Recv(buffer, bytes, MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE);
  cudaMemcpy(host, buffer, bytes, cudaMemcpyDefault);
  cudaDeviceSynchronize();
  int i = 0;
  while (i < bytes && host[i] == value) ++i;
  if (i < bytes) printf("wrong: byte %d is %d, not %d\n", i, host[i], value);
  return i < bytes;
}

int main(int argc, char** argv) {
  cudaSetDevice(GPU);
  cudaFree(0);  // This call creates the CUDA context.
  MPI_Session session;
  MPI_Group group;
  MPI_Comm comm;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "reproducer", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Group_free(&group);
  int rank;
  MPI_Comm_rank(comm, &rank);
  char* buffer;
  ALLOCATE(buffer, 1 << 20);
  const int wrong = transfer(rank, buffer, 61, 1, comm) | transfer(rank, buffer, 1 << 20, 2, comm);
  RELEASE(buffer, 1 << 20);
  MPI_Comm_free(&comm);
  MPI_Session_finalize(&session);
  return wrong;
}
