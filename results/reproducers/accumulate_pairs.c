// MPI_Accumulate works on pairs that have padding, such as MPI_DOUBLE_INT (MPI 4.1, 12.3.4).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: rma/*/m*loc_*_int/*
#include <mpi.h>
#include <stdio.h>

enum { N = 255 };

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  static struct {
    double value;
    int index;
  } cells[N], sent[N];
  for (int i = 0; i < N; ++i) sent[i].value = sent[i].index = i + 1;
  MPI_Win window;
  MPI_Win_create(cells, sizeof cells, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_fence(0, window);
  MPI_Accumulate(sent, N, MPI_DOUBLE_INT, 1 - rank, 0, N, MPI_DOUBLE_INT, MPI_MAXLOC, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  const int wrong = cells[N - 1].index != N;
  if (wrong) printf("wrong: the last index is %d, not %d\n", cells[N - 1].index, N);
  MPI_Finalize();
  return wrong;
}
