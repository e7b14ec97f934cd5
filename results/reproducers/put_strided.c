// MPI_Put into a target of many pieces crashes (MPI 4.1, 12.3.1).
// Ranks: 2. It exits 0 if the MPI is right.
#include <mpi.h>
#include <stdio.h>

enum { N = 3001 };

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  static int cells[N][2], sent[N];
  MPI_Datatype spaced;
  MPI_Type_create_resized(MPI_INT, 0, 8, &spaced);
  MPI_Type_commit(&spaced);
  MPI_Win window;
  MPI_Win_create(cells, sizeof cells, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  sent[N - 1] = 7;
  MPI_Win_fence(0, window);
  MPI_Put(sent, N, MPI_INT, 1 - rank, 0, N, spaced, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  const int wrong = cells[N - 1][0] != 7;
  if (wrong) printf("the last element is %d, not 7\n", cells[N - 1][0]);
  MPI_Finalize();
  return wrong;
}
