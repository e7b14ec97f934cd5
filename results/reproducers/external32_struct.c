// MPI_Pack_external makes each member of a structure big-endian (MPI 4.1, 5.3).
// Ranks: 1. It exits 0 if the MPI is right.
// Cases: datatypes/*pack_external/struct/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  struct {
    int a, b;
    double c;
  } value = {1, 2, 0};
  const int lengths[2] = {2, 1};
  const MPI_Aint places[2] = {0, 8};
  const MPI_Datatype types[2] = {MPI_INT, MPI_DOUBLE};
  MPI_Datatype type;
  MPI_Type_create_struct(2, lengths, places, types, &type);
  MPI_Type_commit(&type);
  unsigned char packed[16] = {0};
  MPI_Aint position = 0;
  MPI_Pack_external("external32", &value, 1, type, packed, sizeof packed, &position);
  const int wrong = packed[3] != 1 || packed[7] != 2;
  if (wrong) printf("wrong: the integers end with %d and %d, not 1 and 2\n", packed[3], packed[7]);
  MPI_Finalize();
  return wrong;
}
