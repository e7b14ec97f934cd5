#pragma once

#include "harness/support/secrets.h"

namespace gamut {

// In a recipe's `launcher`: where the arguments go that pass the environment on.
constexpr const char* kPassedVariables = "{env}";

// And those that name the nodes.
constexpr const char* kOnNodes = "{on_nodes}";

// The shell's variables that GoogleTest would obey. A suite must run just the cases that it is told to.
inline Strings gtest_variables() {
  return {"GTEST_*", "TESTBRIDGE_*", "XML_OUTPUT_FILE", "TEST_PREMATURE_EXIT_FILE"};
}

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
  Strings secret_values{};  // of the whole matrix, since output may show one that this command does not

  // The loader's variables go to the ranks alone.
  void set(const Environment& switches);
  // Has the ranks' loader take NVIDIA's libraries from `folder`.
  void use_softgpu(const fs::path& folder);
  // The ranks' LD_PRELOAD.
  std::string preloads() const;
  // So that `cancel_job` ends no other.
  void name_job_uniquely();

  void add_secrets_to(Secrets& secrets) const;
  // With those of this process.
  Secrets secrets() const;

  Command command(int ranks, const Strings& program) const;
  // One process of a suite, with no launcher, that checks the file which a case has left.
  Command verifier(const fs::path& suite, const std::string& case_name) const;
  // Where the launcher has a command for that. It waits a few seconds at most, and never throws.
  void cancel_job() const;
};

}  // namespace gamut
