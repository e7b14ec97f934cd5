#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "suites/support/case.h"

namespace gamut {

// Throws CannotJudge unless each rank finds, in its working directory, a file that rank 0 has just made. This
// call is collective.
inline void require_shared_folder(Case& c) {
  std::uint64_t number = c.background().word(getpid());
  PMPI_Bcast(&number, 1, MPI_UINT64_T, 0, c.comm());
  const std::string token = "gamut-seen-" + std::to_string(number);
  std::error_code ignored;
  const std::string folder = std::filesystem::current_path(ignored).parent_path().string();
  if (on_any_rank(c, c.rank() == 0 && !std::ofstream(token)))
    throw CannotJudge("rank 0 cannot write a file in its working directory, within " + folder);
  int blind = std::ifstream(token) ? c.size() : c.rank();
  REQUIRE_MPI(PMPI_Allreduce(MPI_IN_PLACE, &blind, 1, MPI_INT, MPI_MIN, c.comm()));
  if (c.rank() == 0) std::filesystem::remove(token, ignored);
  if (blind < c.size())
    throw CannotJudge(
        "rank " + std::to_string(blind) +
        " does not see the files of rank 0; `scratch` has to name a folder that all ranks share");
}

}  // namespace gamut
