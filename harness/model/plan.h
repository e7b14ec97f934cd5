#pragma once

#include <set>

#include "harness/model/configuration.h"

namespace gamut {

using protocol::CaseTraits;
using protocol::Spread;

// No soak may last longer than this, which is about three years.
constexpr Seconds kLongestSoak{1e8};

struct Limits {
  double hang_seconds = 20;     // A launch may go this long without progress.
  double suite_seconds = 1800;  // The launches of one job may take this long in all.
  std::string scratch;          // Launches work below this folder, or else below the temporary one.
  unsigned fabric_rounds = 63;
  Strings harmless{};  // Lines that match these patterns only look like errors.

  fs::path scratch_folder() const { return scratch.empty() ? fs::temp_directory_path() : fs::path(scratch); }
};

// A case as its suite lists it. suites/support/protocol.h explains the members.
struct PlannedCase {
  std::string name;
  int ranks = 0;
  int number = 0;  // The first case of a suite's listing has the number 1.
  Level level = Level::standard;
  int gpus = 0;
  bool owns_launch = false;
  bool needs_gpu_aware_mpi = false;
  bool is_unsupported = false;  // The plan only predicts this. The ranks decide.
  bool advice = false;
  bool leaves_file = false;
  std::string section{};
  Strings calls{};
  CaseTraits traits{};
  std::string withheld{};  // This says why the case is not launched, if it is not.
};

inline bool always_shows_in(const PlannedCase& planned, const KnownDefect& defect) {
  return !planned.is_unsupported && !defect.intermittent &&
         defect.covers(planned.name, planned.traits.memory);
}

inline bool is_expected_to_hang(const PlannedCase& planned, const Configuration& configuration) {
  return std::ranges::any_of(configuration.required.known_defects, [&](const KnownDefect& defect) {
    return defect.has(FailureKind::hang) && always_shows_in(planned, defect);
  });
}

// One suite on one configuration, which is one CTest test.
struct Job {
  std::size_t configuration = 0;  // This is an index into the plan's configurations.
  std::string suite;
  std::string binary;
  Level level = Level::standard;
  std::vector<PlannedCase> cases;
  std::string folder;  // The path is relative to the output folder.
  std::string inputs;  // This digest changes when a binary or a library of the job does.

  // Only cases that need the same number of ranks can share a launch.
  std::map<int, Strings> cases_by_ranks() const {
    std::map<int, Strings> groups;
    for (const PlannedCase& planned : cases) groups[planned.ranks].push_back(planned.name);
    return groups;
  }

  bool has_case_with(bool CaseTraits::*trait) const {
    return std::ranges::any_of(cases, trait, &PlannedCase::traits);
  }

  // The case of this name stands for what goes wrong outside any case, such as in MPI_Init.
  std::string launch_case() const { return suite + "/launch"; }
};

// The costliest jobs start first. A known hang takes as long as thousands of cases.
inline std::size_t expected_cost(const Job& job, const Configuration& configuration) {
  constexpr std::size_t kCostOfHang = 10000;
  const auto hangs = [&](const PlannedCase& planned) { return is_expected_to_hang(planned, configuration); };
  const auto supported = std::ranges::count(job.cases, false, &PlannedCase::is_unsupported);
  return 1 + static_cast<std::size_t>(supported) + (std::ranges::any_of(job.cases, hangs) ? kCostOfHang : 0);
}

// What a run leaves out on one configuration, so that a run which was cut down cannot pass for a whole one.
struct LeftOut {
  Level level = Level::standard;      // Cases are counted up to this level, which is standard or full.
  std::set<std::string> suites{};     // These suites never listed their cases.
  std::set<std::string> cases{};      // These cases of the other suites did not run.
  std::set<std::string> elsewhere{};  // Only another placement or transport has these cases.
  std::set<std::string> excludes{};   // These patterns took out some of `cases`.
};

// When, where and by what command a record was made.
struct Origin {
  std::string date;  // The date is in UTC, as in 2025-03-01T12:00:00Z.
  std::string version;
  std::string command;
  Strings modules;
  std::string job;
  std::string cluster;
  std::string host;
  std::string os;
  std::string kernel;
  std::string architecture;
};

constexpr unsigned kMostShards = 10000;

struct Shard {
  unsigned index = 0;  // The first shard has the index 1.
  unsigned count = 0;
  std::string plan;  // All shards of one list of jobs have the same digest.
};

struct Plan {
  Limits limits;
  bool strict = false;
  std::vector<Configuration> configurations;
  std::vector<Job> jobs;
  Strings absent_stacks;       // These stacks are optional, and not on this machine.
  Strings unmet_requirements;  // Each sentence fails the run, as when a pattern of `require` matches no case.
  unsigned seed = 1;
  std::optional<Shard> shard;
  std::map<std::string, LeftOut> left_out;  // The key is a configuration's id.
  Origin origin;
  Strings matrix;  // These arguments give the matrix again.
};

// One of the later rounds of a soak.
struct SoakRound {
  unsigned runs = 0;                // In the end, each case is to have had this many.
  bool draws_new_programs = false;  // Each run of a generated case gets another seed.
};

// These are indexes into a plan's jobs.
using JobIndexes = std::vector<std::size_t>;

// One job, with all that its worker needs of the plan.
struct WorkOrder {
  Limits limits;
  bool strict = false;
  Configuration configuration;
  Job job;
};

inline WorkOrder work_order(const Plan& plan, const Job& job) {
  return {plan.limits, plan.strict, plan.configurations.at(job.configuration), job};
}

inline std::string test_name(const Identity& configuration, const Job& job) {
  return configuration.id + "/" + job.suite;
}

}  // namespace gamut
