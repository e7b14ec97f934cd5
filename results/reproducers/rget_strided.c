// The request of MPI_Rget completes only once the data has come (MPI 4.1, 12.3.5).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: rma/rget/strided/*, rma/rput/strided/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int cells[6] = {1, 0, 2, 0, 3, 0}, fetched[3] = {0};
  MPI_Datatype spaced;
  MPI_Type_create_resized(MPI_INT, 0, 8, &spaced);
  MPI_Type_commit(&spaced);
  MPI_Win window;
  MPI_Win_create(cells, sizeof cells, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Request request;
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1 - rank, 0, window);
  MPI_Rget(fetched, 3, MPI_INT, 1 - rank, 0, 3, spaced, window, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  const int wrong = fetched[2] != 3;
  if (wrong) printf("wrong: the last element is %d, not 3\n", fetched[2]);
  MPI_Win_unlock(1 - rank, window);
  MPI_Win_free(&window);
  MPI_Finalize();
  return wrong;
}
