// The bounds of a resized type carry over into a structure (MPI 4.1, 5.1.6).
// Ranks: 1. It exits 0 if the MPI is right.
// Cases: datatypes/resized/within_struct/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int lengths[2] = {1, 1};
  const MPI_Aint places[2] = {0, 96};
  MPI_Datatype types[2] = {MPI_INT, MPI_INT}, type;
  MPI_Type_create_resized(MPI_INT, 0, 40, &types[0]);
  MPI_Type_create_struct(2, lengths, places, types, &type);
  MPI_Aint lower_bound, extent;
  MPI_Type_get_extent(type, &lower_bound, &extent);
  const int wrong = extent != 40;
  if (wrong) printf("wrong: the extent is %ld, not 40\n", (long)extent);
  MPI_Finalize();
  return wrong;
}
