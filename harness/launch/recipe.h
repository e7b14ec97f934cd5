#pragma once

#include "harness/support/process.h"

namespace gamut {

// In a recipe's `launcher`: where the arguments go that pass the environment on.
constexpr const char* kPassedVariables = "{env}";

// And those that name the nodes.
constexpr const char* kOnNodes = "{on_nodes}";

// How to start ranks under one configuration.
struct LaunchRecipe {
  Strings launcher;  // the program and its arguments, with {ranks} and the like; none without MPI
  Environment environment;
  Environment rank_environment;  // what the launcher itself must not get
  Strings wrapper{};             // around each rank's program
  Strings pass_variable{};
  Strings cancel{};
  std::string rank_variable{};
  std::string local_rank_variable{};
  Strings on_nodes{};      // the arguments that put a job on {hosts}
  Strings hosts{};         // none leaves that to the launcher
  bool is_remote = false;  // the ranks may be on other nodes than this one
  int nodes = 1;           // at most
  int jobs = 1;            // that one command starts
  bool jobs_at_once = false;
  std::string job_name = "gamut";

  // The loader's variables go to the ranks alone.
  void set(const Environment& switches);
  // Has the ranks' loader take NVIDIA's libraries from `folder`.
  void use_softgpu(const fs::path& folder);
  // The ranks' LD_PRELOAD.
  std::string preloads() const;
  // So that `cancel_job` ends no other.
  void name_job_uniquely();

  Command command(int ranks, const Strings& program) const;
  // One process of a suite, with no launcher, that checks the file which a case has left.
  Command verifier(const fs::path& suite, const std::string& case_name) const;
  // Where the launcher has a command for that. It waits a few seconds at most, and never throws.
  void cancel_job() const;
};

}  // namespace gamut
