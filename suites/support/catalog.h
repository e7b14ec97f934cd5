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

// What a case holds the MPI to.
struct Subject {
  std::string section;               // of MPI 4.1, as its PDF numbers them
  std::vector<std::string> calls{};  // under test; an MPI that lacks one is `unsupported`
  std::vector<std::string>
      other_calls{};       // that it covers and needs too, but whose rows it says nothing about
  bool is_advice = false;  // the standard does not promise it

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

// How the ranks start. A case that asks for one, even the usual one, has a launch to itself.
enum class Start { usual, timed, threads, device_last, session };

struct CaseDefinition {
  std::string name;  // suite/family/variant
  Ranks ranks;
  std::vector<Memory> memory;  // the kinds that it allocates
  bool needs_gpu_aware_mpi;
  std::function<void(Case&)> body;
  int gpus = 0;  // that one rank has to see, where it needs several
  Level level = Level::standard;
  Subject subject{};
  std::optional<Start> start{};
  // Says what is wrong with the file that the body wrote, or "". It runs after the job, in a process without
  // MPI.
  std::function<std::string()> verify{};
  std::function<void(DeviceKind)> before_init{};  // for a case with `start`
  CaseTraits traits{};
};

// Cases that differ only in their kinds of memory.
struct Family {
  std::string name;
  Ranks ranks;
  Subject subject;
  std::optional<Start> start{};
  int gpus = 0;
  bool asks_the_mpi_itself = false;  // whether it takes device memory, so that no other claim is needed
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

  // One case for each pair, named like `family`/device_to_async, that hands both kinds to MPI.
  void add(const Family& family, const Reach& reach, const Body& body);
  void add(const std::string& family, Ranks ranks, const std::vector<MemoryPair>& pairs, const Body& body) {
    add({family, ranks, {}}, over(pairs), body);
  }

  const std::vector<CaseDefinition>& cases() const { return cases_; }

 private:
  std::vector<CaseDefinition> cases_;
};

// For "io", "MPI_File_read_at" and "view", it is io/read_at/view. The variant may be empty.
std::string family_name(const std::string& suite, const std::string& call, const std::string& variant = "");

// Each suite defines this.
void define_cases(Catalog& catalog);

}  // namespace gamut
