#pragma once

#include "harness/compare/compare.h"
#include "harness/plan/inputs.h"

namespace gamut {

struct Arguments {
  std::string matrix;
  std::string mpicxx;
  std::string device;
  std::string level;
  std::string hdf5;
  std::string kokkos;
  std::string scratch;
  Strings suites;
  Strings own_suites;
  Strings excludes;
  Strings stacks;
  Strings launchers;
  std::string wrapper;
  Strings placements;
  Strings faults;
  Strings sweeps;
  std::optional<unsigned> seed;
  PlanOptions plan;
  std::string out;
  bool waives_require = false;
  bool rerun_failed = false;
  bool list_cases = false;
  bool sdk = false;
  bool prints_secrets = false;
  std::optional<unsigned> nodes;
  std::optional<unsigned> ranks;
  bool allows_disruption = false;
  std::optional<unsigned> repeat;
  std::string duration;
  bool has_jobs = false;
  bool resume = false;
  std::string shard;
  bool submit = false;
  Strings submit_arguments;
  Strings words;
  std::string accept;
  std::string baseline;
  CompareOptions compare;
  std::string format = "text";
  Strings runs;
};

struct Context {
  Installation installation = Installation::find();
  DataFiles data = DataFiles::load(installation);
  bool is_verbose = false;

  void add_harmless(const Strings& patterns) {
    for (const std::string& pattern : patterns)
      data.harmless.push_back(harmless_pattern({pattern, "--harmless"}));
  }
};

Matrix chosen_matrix(const Arguments& arguments, const Context& context);
// This is for the commands that choose their own cases, or run none.
Matrix without_excludes(Matrix matrix);
PlanOptions chosen_options(const Arguments& arguments, const Context& context);
Plan plan_of(const Matrix& matrix, const Arguments& arguments, const Context& context);
Plan chosen_plan(const Arguments& arguments, const Context& context);

}  // namespace gamut
