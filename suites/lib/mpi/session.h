// Uses MPI 4's sessions, even where mpi.h does not declare them.
#pragma once

#include <type_traits>

#include "suites/lib/mpi/procedure.h"

namespace gamut {

// In every MPI that has sessions, a session's handle is of the same kind as a communicator's.
using SessionHandle = std::conditional_t<std::is_pointer_v<MPI_Comm>, void*, int>;

class MpiSession {
 public:
  explicit MpiSession(MPI_Info info) {
    Procedure("MPI_Session_init")(info, MPI_ERRORS_RETURN, &handle_);
    MPI_Group group = MPI_GROUP_NULL;
    Procedure("MPI_Group_from_session_pset")(handle_, &"mpi://WORLD"[0], &group);
    Procedure("MPI_Comm_create_from_group")(group, &"gamut"[0], MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm_);
    REQUIRE_MPI(MPI_Group_free(&group));
  }

  SessionHandle handle() const { return handle_; }
  // The communicator holds all ranks.
  MPI_Comm comm() const { return comm_; }

  void finalize() {
    REQUIRE_MPI(MPI_Comm_free(&comm_));
    Procedure("MPI_Session_finalize")(&handle_);
  }

 private:
  SessionHandle handle_{};
  MPI_Comm comm_ = MPI_COMM_NULL;
};

}  // namespace gamut
