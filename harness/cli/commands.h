// The subcommands of `gamut`. Each returns its exit status.
#pragma once

#include "harness/plan/planner.h"

namespace gamut {

struct Arguments {
  std::string matrix;
  std::string mpicxx;
  std::string device;
  Strings suites;
  Strings stacks;
  PlanOptions plan;
  std::string out = "gamut-results";
  bool rerun_failed = false;
  bool list_cases = false;
};

int run_command(const Arguments& arguments);
int list_command(const Arguments& arguments);
int build_command(const Arguments& arguments);

// These three are what CTest calls.
int plan_command(const Arguments& arguments);
int work_command(const fs::path& job_folder);
int record_command(const fs::path& out);

}  // namespace gamut
