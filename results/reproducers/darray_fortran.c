// A distributed array in Fortran order has the elements of its process (MPI 4.1, 5.1.4).
// Ranks: 1. It exits 0 if the MPI is right.
// Cases: datatypes/darray/fortran/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int sizes[3] = {11, 70, 2}, grid[3] = {3, 2, 1};
  const int ways[3] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_NONE};
  const int blocks[3] = {MPI_DISTRIBUTE_DFLT_DARG, 16, MPI_DISTRIBUTE_DFLT_DARG};
  MPI_Datatype type;
  MPI_Type_create_darray(6, 3, 3, sizes, ways, blocks, grid, MPI_ORDER_FORTRAN, MPI_INT, &type);
  MPI_Type_commit(&type);
  int all[11 * 70 * 2], own[256], wrong = 0;
  for (int i = 0; i < 11 * 70 * 2; ++i) all[i] = i;
  MPI_Sendrecv(all, 1, type, 0, 0, own, 256, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  for (int i = 0; i < 256 && !wrong; ++i) {
    // Process 3 has the rows 4 to 7, and the columns 16 to 31 and 48 to 63, of both planes.
    const int row = 4 + i % 4, column = 16 + i / 4 % 16 + i / 64 % 2 * 32, plane = i / 128;
    const int expected = (plane * 70 + column) * 11 + row;
    wrong = own[i] != expected;
    if (wrong) printf("wrong: element %d is number %d of the array, not %d\n", i, own[i], expected);
  }
  MPI_Type_free(&type);
  MPI_Finalize();
  return wrong;
}
