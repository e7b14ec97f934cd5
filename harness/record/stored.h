// A stored run is named by its folder, or by its results.json, which may be gzipped.
#pragma once

#include "harness/data_files/diagnosis.h"
#include "harness/model/run_view.h"

namespace gamut {

struct StoredRun {
  fs::path file;
  Results results;

  std::vector<Diagnosis> diagnoses;
  CaseLoader loader{};  // If there is one, `results` is only an outline.

  RunView view() const { return {results, loader}; }
};

using CaseVisitor = std::function<void(std::size_t configuration, const std::string& suite, CaseResult&&)>;

// This passes on each case as it is read, and keeps none. All these functions throw InputError.
StoredRun read_run(const fs::path& run, const CaseVisitor& visit);
// `text` is the results.json at `file`, without its cases.
StoredRun read_outline(std::string text, const fs::path& file);
// The results have all their cases.
StoredRun load_run(const fs::path& run);
// The cases are left to each run's loader, so that they take little memory. `trim` may drop what is not
// needed of each.
std::vector<StoredRun> open_runs(const Strings& runs, const std::function<void(CaseResult&)>& trim = {});

}  // namespace gamut
