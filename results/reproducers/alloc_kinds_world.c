// MPI_INFO_ENV and MPI_COMM_WORLD give the same mpi_memory_alloc_kinds (MPI 4.1, 11.4.3).
// Ranks: 1. It exits 0 if the MPI is right.
// Cases: lifecycle/alloc_kinds/world/*
#include <mpi.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  char of_env[256] = "absent", of_world[256] = "absent";
  int in_env, in_world;
  MPI_Info info;
  MPI_Comm_get_info(MPI_COMM_WORLD, &info);
  MPI_Info_get(MPI_INFO_ENV, "mpi_memory_alloc_kinds", 255, of_env, &in_env);
  MPI_Info_get(info, "mpi_memory_alloc_kinds", 255, of_world, &in_world);
  MPI_Info_free(&info);
  const int has_key = MPI_VERSION * 10 + MPI_SUBVERSION >= 41;
  const int wrong = has_key && (!in_env || strcmp(of_env, of_world) != 0);
  if (wrong) printf("wrong: MPI_INFO_ENV gives %s and MPI_COMM_WORLD %s, not one value\n", of_env, of_world);
  MPI_Finalize();
  return wrong;
}
