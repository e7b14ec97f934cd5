// A communicator that is made from a session carries messages (MPI 4.1, 11.3).
// Ranks: 2. It exits 0 if the MPI is right.
// Cases: lifecycle/session/*
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Session session;
  MPI_Group group;
  MPI_Comm comm;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "reproducer", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Group_free(&group);
  int rank;
  MPI_Comm_rank(comm, &rank);
  int value = rank == 0 ? 7 : 0;
  if (rank == 0) MPI_Send(&value, 1, MPI_INT, 1, 0, comm);
  if (rank == 1) MPI_Recv(&value, 1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
  if (value != 7) printf("wrong: received %d, not 7\n", value);
  MPI_Comm_free(&comm);
  MPI_Session_finalize(&session);
  return value != 7;
}
