// A long double takes the 16-byte IEEE form in external32 (MPI 4.1, 14.5.2).
// Ranks: 1. It exits 0 if the MPI is right.
// Cases: datatypes/*pack_external/long_double/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  long double value = -2.5L;
  unsigned char packed[64] = {0};
  MPI_Aint position = 0;
  MPI_Pack_external("external32", &value, 1, MPI_LONG_DOUBLE, packed, sizeof packed, &position);
  const int wrong = packed[0] != 0xc0 || packed[1] != 0 || packed[2] != 0x40;
  if (wrong)
    printf("wrong: -2.5 starts with %02x %02x %02x, not c0 00 40\n", packed[0], packed[1], packed[2]);
  MPI_Finalize();
  return wrong;
}
