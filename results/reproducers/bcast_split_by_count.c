// MPI_Bcast loses data if the ranks give one signature with different counts (MPI 4.1, 6.4).
// Set OMPI_MCA_coll_tuned_use_dynamic_rules=1 and OMPI_MCA_coll_tuned_bcast_algorithm=scatter_allgather.
// Ranks: 3. It exits 0 if the MPI is right.
#include <mpi.h>
#include <stdio.h>

enum { N = 7, ROOT = 2 };

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Datatype all;
  MPI_Type_contiguous(N, MPI_INT, &all);
  MPI_Type_commit(&all);
  int data[N];
  for (int i = 0; i < N; ++i) data[i] = rank == ROOT ? i : -1;
  MPI_Bcast(data, rank == ROOT ? N : 1, rank == ROOT ? MPI_INT : all, ROOT, MPI_COMM_WORLD);
  int wrong = 0;
  for (int i = 0; i < N; ++i) wrong += data[i] != i;
  if (wrong) {
    printf("wrong: rank %d: %d elements\n", rank, wrong);
    // The root may still be waiting for an exchange that the others know nothing of.
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Type_free(&all);
  MPI_Finalize();
  return 0;
}
