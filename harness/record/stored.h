// A stored run is named by its folder, or by its results.json, which may be gzipped.
#pragma once

#include "harness/data_files/diagnosis.h"
#include "harness/model/results.h"

namespace gamut {

struct StoredRun {
  fs::path file;
  Results results;

  std::vector<Diagnosis> diagnoses;
};

using CaseVisitor = std::function<void(std::size_t configuration, const std::string& suite, CaseResult&&)>;

// This passes on each case as it is read, and keeps none. Both functions throw InputError.
StoredRun read_run(const fs::path& run, const CaseVisitor& visit);
StoredRun load_run(const fs::path& run);

}  // namespace gamut
