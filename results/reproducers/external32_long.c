// A long takes 4 bytes in external32 (MPI 4.1, 14.5.2).
// Ranks: 1. It exits 0 if the MPI is right.
// Cases: datatypes/*pack_external/long/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  long value = 1;
  char packed[8];
  MPI_Aint position = 0, size;
  MPI_Pack_external("external32", &value, 1, MPI_LONG, packed, sizeof packed, &position);
  MPI_Pack_external_size("external32", 1, MPI_LONG, &size);
  const int wrong = position != 4 || size != 4;
  if (wrong) printf("wrong: it takes %ld bytes and is said to take %ld, not 4\n", (long)position, (long)size);
  MPI_Finalize();
  return wrong;
}
