// What a run will do, as plain values. A worker needs nothing else.
#pragma once

#include "harness/judge/known_defect.h"
#include "harness/launch/recipe.h"
#include "harness/plan/left_out.h"
#include "harness/plan/origin.h"

namespace gamut {

constexpr const char* kCrossNode = "cross-node";
inline Strings placement_choices() {
  return {"same-gpu", "same-node", "isolated", kCrossNode};
}
inline Strings fault_choices() {
  return {"none", "out-of-memory", "no-ipc", "no-peer-access"};
}

constexpr const char* kStandard = "standard";
constexpr const char* kFull = "full";
// Each includes those before it.
inline Strings level_choices() {
  return {"smoke", kStandard, kFull};
}

inline Strings memory_choices() {
  return {"host", "pinned", "managed", "device", "async", "pool", "vmm"};
}

// The two kinds of a case whose name ends in a_to_b, or none.
inline Strings memory_of(const std::string& name) {
  const std::string pair = name.substr(name.rfind('/') + 1);
  const std::size_t to = pair.find("_to_");
  return to == std::string::npos ? Strings() : Strings{pair.substr(0, to), pair.substr(to + 4)};
}

struct Limits {
  double hang_seconds = 20;     // without progress
  double suite_seconds = 1800;  // for one suite on one configuration
  std::string scratch;          // where launches get their working folders; "" for the system's temporary one

  unsigned fabric_rounds = 63;
  Strings harmless{};  // the matrix's patterns of lines that only look like errors

  fs::path scratch_folder() const { return scratch.empty() ? fs::temp_directory_path() : fs::path(scratch); }
};

// A stack's HDF5 or Kokkos.
struct PartFacts {
  std::string name;
  std::string cases;      // a glob of those that need it
  bool is_named = false;  // by the user; otherwise Gamut looked for it
  bool needs_device = false;
  std::string absent{};   // why they are `unsupported`, or ""
  std::string problem{};  // why they are `blocked`, or ""
  std::string version{};
  std::map<std::string, std::string> details{};

  bool is_usable() const { return absent.empty() && problem.empty(); }
};

struct RankPlace {
  std::string host;
  std::string gpu;
};

// The suite that needs no MPI, and the launcher of the configuration that it has to itself.
constexpr const char* kDriverSuite = "driver";
constexpr const char* kNoLauncher = "none";

struct Configuration {
  std::string id;
  std::string stack;
  std::string transport;
  std::string launcher;
  std::string placement;
  std::string device;
  std::string fault;  // that softgpu is to inject, or ""
  Strings gpus;       // all that there are, as CUDA_VISIBLE_DEVICES names them
  std::size_t gpus_used = 0;
  bool shares_gpus = false;  // with other jobs, so that CTest has to deal them out
  Environment switches;      // the transport's and the user's
  Environment inherited;     // those of the shell's and the modules' that matter
  LaunchRecipe launch;
  std::vector<PartFacts> parts;
  std::string stand_in;  // what feigns the transport's hardware, or ""
  Strings must_load;
  std::string libraries_from;  // a prefix whose libraries the ranks must load from nowhere else, or ""
  Strings rank_variables;      // of every launcher
  Strings allocation;          // the nodes of the one that the run is in
  int all_nodes = 1;           // of a case that takes every node

  // Only for the records: a change in these makes no kept result stale.
  Strings modules;
  Strings packages;

  // From the probe.
  std::string mpi;
  std::map<std::string, std::string> versions;
  std::map<std::string, bool> claims;
  std::string device_transfer = "untested";  // or "works", "fails", "hangs"
  std::string libmpi;
  Strings loaded_files;                       // rank 0's libraries
  Strings settings_files;                     // those that there are
  std::map<std::string, std::string> stamps;  // in results: of each library and file of settings, by its path
  std::vector<RankPlace> ranks;
  std::string scratch;
  std::string file_system;  // of `scratch`, as rank 0 sees it
  std::string blocked;      // why nothing can run on it, or ""
  Strings blocked_output;
  Verdict start_verdict = Verdict::blocked;  // what that means for the cases that are about starting
  std::vector<TriedWay> ways_round;          // that
  std::string set_up_command;                // reproduces a failure that came before any launch
  bool named = true;  // false for what Gamut only chose to try, and may refuse to start

  // Whole sentences, for whoever reads a result: what Gamut changed, and what the stack needs in order to
  // work.
  Strings notices;
  bool ships_with_cuda_off = false;  // and neither the user nor the transport has turned it on
  std::string no_device_cases;  // why the cases that hand device memory to the MPI are `unsupported`, or ""

  Strings require;
  std::vector<KnownDefect> known_defects;

  bool has_mpi() const { return launcher != kNoLauncher; }
  bool is_gpu_aware() const {
    const auto holds = [&](const char* claim) { return claims.contains(claim) && claims.at(claim); };
    return device != "none" && no_device_cases.empty() && (holds("query_cuda_support") || holds("by_matrix"));
  }
  // One that a case needs and cannot have.
  const PartFacts* lacking_part(const std::string& name) const {
    const auto part = std::ranges::find_if(
        parts, [&](const PartFacts& p) { return !p.is_usable() && glob_matches(p.cases, name); });
    return part == parts.end() ? nullptr : &*part;
  }
  std::string version_of(const std::string& part) const {
    return versions.contains(part) ? versions.at(part) : "";
  }
};

struct PlannedCase {
  std::string name;
  int ranks = 0;
  int number = 0;            // in its suite's list, from 1
  int gpus = 0;              // that a rank has to see, where it needs several
  bool owns_launch = false;  // it runs alone, and answers for MPI_Init and MPI_Finalize too
  bool needs_gpu_aware_mpi = false;
  bool is_unsupported = false;  // as far as the plan can tell; the ranks have the last word
  bool advice = false;
  bool leaves_file = false;  // which is verified after its launch
  std::string section{};
  Strings calls{};
};

// One suite on one configuration, which is one CTest test.
struct Job {
  std::size_t configuration = 0;  // index into the plan's
  std::string suite;
  std::string binary;
  std::string level = kStandard;
  std::vector<PlannedCase> cases;
  std::string folder;  // within the output folder
  std::string inputs;  // changes when a binary or library that it runs does

  // Only cases that need the same number of ranks can share a launch.
  std::map<int, Strings> cases_by_ranks() const {
    std::map<int, Strings> groups;
    for (const PlannedCase& planned : cases) groups[planned.ranks].push_back(planned.name);
    return groups;
  }

  // Stands for what goes wrong outside any case, such as in MPI_Init.
  std::string launch_case() const { return suite + "/launch"; }
};

constexpr unsigned kMostShards = 10000;

struct Shard {
  unsigned index = 0;  // from 1
  unsigned count = 0;  // 0 for a whole run
  std::string plan;    // the same for all that share one list of jobs
};

struct Plan {
  Limits limits;
  bool strict = false;
  std::vector<Configuration> configurations;
  std::vector<Job> jobs;
  Strings absent_stacks;       // optional, and not on this machine
  Strings unmet_requirements;  // patterns of `require` that match no case
  unsigned seed = 1;
  Shard shard;
  std::map<std::string, LeftOut> left_out;  // by the configuration's id
  Origin origin;
};

// One job's share of the plan.
struct WorkOrder {
  Limits limits;
  bool strict = false;
  Configuration configuration;
  Job job;
};

inline WorkOrder work_order(const Plan& plan, const Job& job) {
  return {plan.limits, plan.strict, plan.configurations.at(job.configuration), job};
}

inline std::string test_name(const Configuration& configuration, const Job& job) {
  return configuration.id + "/" + job.suite;
}

}  // namespace gamut
