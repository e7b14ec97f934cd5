// MPI_Get_accumulate fetches the old values of a strided target (MPI 4.1, 12.3.4).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: rma/*get_accumulate/strided/*
#include <mpi.h>
#include <stdio.h>

enum { N = 3001 };

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  static int cells[2 * N] = {1, 0, 2, 0, 3, 0}, sent[N], fetched[N];
  MPI_Datatype spaced;
  MPI_Type_create_resized(MPI_INT, 0, 8, &spaced);
  MPI_Type_commit(&spaced);
  MPI_Win window;
  MPI_Win_create(cells, sizeof cells, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_fence(0, window);
  MPI_Get_accumulate(sent, N, MPI_INT, fetched, N, MPI_INT, 1 - rank, 0, N, spaced, MPI_SUM, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  const int wrong = fetched[0] != 1 || fetched[1] != 2 || fetched[2] != 3;
  if (wrong) printf("wrong: fetched %d %d %d, not 1 2 3\n", fetched[0], fetched[1], fetched[2]);
  MPI_Finalize();
  return wrong;
}
