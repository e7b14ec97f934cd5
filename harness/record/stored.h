// Reading results.json again. A run is named by its folder, or by that file, which may be gzipped.
#pragma once

#include "harness/record/results.h"

namespace gamut {

struct StoredRun {
  fs::path file;
  Results results;
  int exit_status = 0;
  std::vector<Diagnosis> diagnoses;  // their ids and texts
};

using CaseVisitor = std::function<void(std::size_t configuration, const std::string& suite, CaseResult&&)>;

// Hands over each case as it is read, and keeps none. Both throw InputError.
StoredRun read_run(const fs::path& run, const CaseVisitor& visit);
StoredRun load_run(const fs::path& run);

}  // namespace gamut
