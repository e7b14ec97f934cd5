// Collective writes to separate bytes of a file leave each rank's data there (MPI 4.1, 14.6.1).
// Ranks: 4. It exits 0 if the MPI is right.
// Cases: io/*/race/*
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { WRITES = 4000, START = 333, PIECE = 601 };

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank, wrong = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Info hints;
  MPI_Info_create(&hints);
  MPI_Info_set(hints, "cb_nodes", "4");  // A small job gets only one writer by default.
  MPI_File file;
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  MPI_File_open(MPI_COMM_WORLD, "adjacent.tmp", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                hints, &file);
  char piece[PIECE];
  memset(piece, rank + 1, PIECE);
  for (int w = 0; w < WRITES; ++w)
    MPI_File_write_at_all(file, START + (4 * w + rank) * PIECE, piece, PIECE, MPI_CHAR, MPI_STATUS_IGNORE);
  MPI_File_sync(file);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_sync(file);
  for (int w = 0; w < WRITES && !wrong; ++w) {
    MPI_File_read_at(file, START + (4 * w + rank) * PIECE, piece, PIECE, MPI_CHAR, MPI_STATUS_IGNORE);
    for (int i = 0; i < PIECE && !wrong; ++i)
      if ((wrong = piece[i] != rank + 1)) printf("wrong: write %d left %d, not %d\n", w, piece[i], rank + 1);
  }
  MPI_File_close(&file);
  MPI_Info_free(&hints);
  MPI_Finalize();
  return wrong;
}
