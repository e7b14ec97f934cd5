// The files of known defects. docs/verdicts.md describes their keys.
#pragma once

#include "harness/knowledge/knowledge.h"
#include "harness/plan/plan.h"

namespace gamut {

// The releases of an MPI, or of UCX, that have a defect.
struct Releases {
  Strings seen;             // versions and ranges on which it was recorded; none allows any release
  bool is_lasting = false;  // it also holds on later ones, until `fixed`
  std::string fixed{};      // the first release on which it was seen to be gone, or ""

  bool were_seen(const std::string& version) const;
  bool include(const std::string& version) const;
};

// A known defect with the configurations that it holds on. An empty list allows anything.
struct KnownDefectEntry {
  KnownDefect defect;
  std::string mpi;
  Releases mpi_releases;
  Releases ucx_releases;
  Strings stacks;
  Strings transports;
  Strings devices;
  Strings placements;
  Strings faults;
  Environment unless_environment;

  std::optional<KnownDefect> on(const Configuration& configuration) const;
};

std::vector<KnownDefectEntry> read_known_defects(const fs::path& file, const Knowledge& knowledge);

}  // namespace gamut
