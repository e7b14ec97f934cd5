#include "suites/lib/program/sample.h"

#include <cstdlib>
#include <sstream>

#include "suites/lib/program/drawing.h"
#include "suites/support/catalog.h"

namespace gamut::program {
namespace {

constexpr int kCallsInMixedProgram = 12;
constexpr int kStandardMixedPrograms = 8;
constexpr int kMixedPrograms = 64;

Random random_for(const std::string& name, std::uint64_t seed, std::uint64_t round) {
  std::uint64_t state = Random(seed).next() + round;
  for (const unsigned char letter : name) state = Random(state + letter).next() ^ state >> 29;
  return Random(state);
}

// Three programs in four keep to MPI 3.1, so that older MPIs can run them.
Names mixed_calls(int number) {
  Random random = random_for("mixed", number, 0);
  Names calls;
  while (calls.size() < kCallsInMixedProgram) {
    const CallInfo& call = all_calls()[random.below(all_calls().size())];
    if ((!call.needs_mpi_4 || number % 4 == 0) && !is_among(call.name, calls)) calls.push_back(call.name);
  }
  return calls;
}

void add_for_each_memory(SampleCase sample, std::vector<SampleCase>& cases) {
  const std::string family = sample.name;
  for (const bool uses_gpu : {false, true}) {
    sample.name = family + (uses_gpu ? "/any_to_any" : "/host_to_host");
    sample.uses_gpu = uses_gpu;
    cases.push_back(sample);
  }
}

}  // namespace

std::vector<SampleCase> sample_cases() {
  std::vector<SampleCase> cases;
  for (const CallInfo& call : all_calls()) {
    SampleCase sample{family_name("generated", call.name), {call.name}};
    if (call.has_large_counts) sample.level = Level::full;
    add_for_each_memory(sample, cases);
  }
  for (int number = 1; number <= kMixedPrograms; ++number) {
    SampleCase sample{"generated/mixed/" + std::to_string(number), mixed_calls(number)};
    sample.is_mixed = true;
    if (number == 1) sample.level = Level::smoke;
    if (number > kStandardMixedPrograms) {
      sample.level = Level::full;
      sample.ranks = 5 + number / 4 % 4;
    }
    add_for_each_memory(sample, cases);
  }
  return cases;
}

Seed seed_from_environment() {
  Seed seed;
  if (const char* chosen = std::getenv("GAMUT_SEED")) seed.of_run = std::strtoull(chosen, nullptr, 10);
  if (const char* round = std::getenv(protocol::kFirstRound)) seed.round = std::strtoul(round, nullptr, 10);
  const char* limits = std::getenv(protocol::kMessageLimits);
  std::istringstream list(limits != nullptr ? limits : "");
  for (std::string limit; std::getline(list, limit, ',');) seed.limits.push_back(std::stol(limit));
  return seed;
}

std::vector<long> usual_limits() {
  return {256, 2048, 4096, 8192, 8256, 12288, 16384, 32768, 65536};
}

Program generate(const SampleCase& sample, const Seed& seed) {
  Random random = random_for(sample.name, seed.of_run, seed.round);
  std::vector<long> limits = seed.limits.empty() ? usual_limits() : seed.limits;
  // Only the mixed programs have the time for messages of many fragments.
  if (sample.is_mixed) limits.insert(limits.end(), {1 << 17, 1 << 19});
  Drawing drawing(sample.ranks, limits, random);
  Program program{sample.ranks, kUsualMargin};
  for (const std::string& name : sample.calls) {
    const CallInfo& call = *find_call(name);
    const std::vector<Row> rows = sample.is_mixed ? std::vector{random_row(call, sample.uses_gpu, random),
                                                                random_row(call, sample.uses_gpu, random)}
                                                  : covering_rows(call, sample.uses_gpu, random);
    for (const Row& row : rows) program.operations.push_back(drawing.operation(call, row));
  }
  shuffle(program.operations, random);
  return program;
}

}  // namespace gamut::program
