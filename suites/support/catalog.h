// A suite's list of cases. Nothing here needs MPI, so the list can be printed without launching.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kernels/device.h"
#include "suites/support/protocol.h"
#include "suites/support/reach.h"

namespace gamut {

class Case;
using protocol::CaseTraits;
using protocol::Spread;

struct Ranks {
  int count;
};

// Says what a case tests.
struct Subject {
  std::string section;               // This is a section of MPI 4.1, numbered as in the PDF.
  std::vector<std::string> calls{};  // These are under test. The case is `unsupported` if the MPI lacks one.
  // The case needs and covers these calls too, but does not count under them in the table of calls.
  std::vector<std::string> other_calls{};
  bool is_advice = false;  // The standard does not promise the behaviour.

  std::vector<std::string> all_calls() const {
    std::vector<std::string> all = calls;
    all.insert(all.end(), other_calls.begin(), other_calls.end());
    return all;
  }
};

inline Subject advice(Subject subject) {
  subject.is_advice = true;
  return subject;
}

// Says how the ranks start. A case that names any Start, even `usual`, has a launch to itself.
enum class Start { usual, timed, threads, device_last, session, single_thread };

struct CaseDefinition {
  std::string name;  // The form is suite/family/variant.
  Ranks ranks;
  std::vector<Memory> memory;  // The case allocates these kinds.
  bool needs_gpu_aware_mpi;
  std::function<void(Case&)> body;
  int gpus = 0;  // One rank has to see this many GPUs. Most cases leave it at 0.
  Level level = Level::standard;
  Subject subject{};
  std::optional<Start> start{};
  // Says what is wrong with the file that the body wrote, or returns "". It runs after the job, in a process
  // without MPI.
  std::function<std::string()> verify{};
  std::function<void(DeviceKind)> before_init{};  // Only a case with `start` may set this.
  CaseTraits traits{};
};

// A family is a set of cases that differ only in their kinds of memory.
struct Family {
  std::string name;
  Ranks ranks;
  Subject subject;
  std::optional<Start> start{};
  int gpus = 0;
  // The body asks the MPI whether it takes device memory, so the case runs even if the MPI claims no GPU
  // support.
  bool asks_the_mpi_itself = false;
  CaseTraits traits{};
};

inline Family with_traits(Family family, CaseTraits traits) {
  family.traits = std::move(traits);
  return family;
}

class Catalog {
 public:
  using Body = std::function<void(Case&, MemoryPair)>;

  void add(CaseDefinition definition) { cases_.push_back(std::move(definition)); }

  // Adds one case for each pair of memory kinds, with a name like `family`/device_to_async.
  void add(const Family& family, const Reach& reach, const Body& body);
  void add(const std::string& family, Ranks ranks, const std::vector<MemoryPair>& pairs, const Body& body) {
    add({family, ranks, {}}, over(pairs), body);
  }

  const std::vector<CaseDefinition>& cases() const { return cases_; }

  // If a suite sets this, it runs before MPI_Init in each launch.
  std::function<void(const Device&)> before_init;

 private:
  std::vector<CaseDefinition> cases_;
};

// For "io", "MPI_File_read_at" and "view", the name is io/read_at/view. The variant may be empty.
std::string family_name(const std::string& suite, const std::string& call, const std::string& variant = "");

// Each suite defines this.
void define_cases(Catalog& catalog);

}  // namespace gamut
