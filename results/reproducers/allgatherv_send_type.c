// MPI_Allgatherv takes send types of different sizes if their signatures match (MPI 4.1, 6.7).
// Ranks: 3. It exits 0 if the MPI is right.
// Cases: collectives/allgatherv/strided/*
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

enum { N = 300 };

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  alarm(5);  // This ends the program if it hangs.
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int wrong = 0;
  // Releases change algorithm at different sizes.
  for (int n = 10; n <= N; n *= 30) {
    int sent[N] = {0}, received[3 * N];
    const int counts[3] = {n, n, n}, places[3] = {0, n, 2 * n};
    MPI_Datatype all;
    MPI_Type_contiguous(n, MPI_INT, &all);
    MPI_Type_commit(&all);
    sent[n - 1] = rank + 1;
    MPI_Allgatherv(sent, rank == 0 ? 1 : n, rank == 0 ? all : MPI_INT, received, counts, places, MPI_INT,
                   MPI_COMM_WORLD);
    wrong |= received[n - 1] != 1 || received[3 * n - 1] != 3;
  }
  if (wrong) printf("wrong: the blocks do not end with 1 and 3\n");
  MPI_Finalize();
  return wrong;
}
