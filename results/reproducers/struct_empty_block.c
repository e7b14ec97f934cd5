// A block of length 0 does not move a structure's bounds (MPI 4.1, 5.1).
// Ranks: 1. It exits 0 if the MPI is right.
// Cases: datatypes/empty/within_struct/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int lengths[2] = {1, 0};
  const MPI_Aint places[2] = {0, 4};
  const MPI_Datatype types[2] = {MPI_INT, MPI_DOUBLE};
  MPI_Datatype type;
  MPI_Type_create_struct(2, lengths, places, types, &type);
  MPI_Aint lower_bound, extent;
  MPI_Type_get_extent(type, &lower_bound, &extent);
  const int wrong = extent != 4;
  if (wrong) printf("wrong: the extent is %ld, not 4\n", (long)extent);
  MPI_Finalize();
  return wrong;
}
