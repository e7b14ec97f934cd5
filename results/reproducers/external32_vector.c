// MPI_Pack_external packs a vector with a negative stride in order, and big-endian (MPI 4.1, 5.3).
// Ranks: 1. It exits 0 if the MPI is right.
// Cases: datatypes/pack_external/host_to_host
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Datatype vector;
  MPI_Type_vector(2, 3, -4, MPI_INT, &vector);
  MPI_Type_commit(&vector);
  const int values[7] = {4, 5, 6, 0, 1, 2, 3};
  unsigned char packed[6][4] = {{0}};
  MPI_Aint position = 0;
  MPI_Pack_external("external32", values + 4, 1, vector, packed, sizeof packed, &position);
  int wrong = 0;
  for (int i = 0; i < 6 && !wrong; ++i) {
    wrong = packed[i][3] != i + 1;
    if (wrong) printf("wrong: integer %d ends with %d, not %d\n", i, packed[i][3], i + 1);
  }
  MPI_Type_free(&vector);
  MPI_Finalize();
  return wrong;
}
