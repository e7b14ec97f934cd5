// external32 holds doubles and the integers of a vector in big-endian order (MPI 4.1, 5.3).
// Ranks: 1. It exits 0 if the MPI is right.
// Cases: datatypes/pack_external/host_to_host, datatypes/unpack_external/host_to_host
#include <mpi.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const unsigned char expected[16] = {0xc0, 0x04, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 3};
  unsigned char packed[16] = {0};
  double real = -2.5;
  int integers[3] = {1, 2, 3};
  MPI_Datatype vector;
  MPI_Type_vector(2, 1, 2, MPI_INT, &vector);
  MPI_Type_commit(&vector);
  MPI_Aint position = 0;
  MPI_Pack_external("external32", &real, 1, MPI_DOUBLE, packed, 16, &position);
  MPI_Pack_external("external32", integers, 1, vector, packed, 16, &position);
  real = integers[2] = position = 0;
  MPI_Unpack_external("external32", expected, 16, &position, &real, 1, MPI_DOUBLE);
  MPI_Unpack_external("external32", expected, 16, &position, integers, 1, vector);
  const int packs = memcmp(packed, expected, 16) == 0, unpacks = real == -2.5 && integers[2] == 3;
  if (!packs) printf("wrong: packed %02x ... %02x, not c0 ... 03\n", packed[0], packed[15]);
  if (!unpacks) printf("wrong: unpacked %g and %d, not -2.5 and 3\n", real, integers[2]);
  MPI_Finalize();
  return !packs || !unpacks;
}
