// Seeded random programs. docs/generated.md describes them.
#include <fnmatch.h>

#include <fstream>
#include <sstream>

#include "suites/generated/interpreter.h"
#include "suites/lib/program/sample.h"
#include "suites/lib/program/triggers.h"

namespace gamut {
namespace {

std::string setting(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

// A case that the user requires has to pass as it is.
program::Triggers triggers_for(const std::string& case_name) {
  program::Triggers triggers = program::triggers_from_environment();
  std::istringstream patterns(setting(protocol::kUnsteeredCases));
  for (std::string pattern; std::getline(patterns, pattern, ',');) {
    if (fnmatch(pattern.c_str(), case_name.c_str(), FNM_CASEFOLD) != 0) continue;
    triggers.tried.insert(triggers.tried.end(), triggers.avoided.begin(), triggers.avoided.end());
    triggers.avoided.clear();
  }
  return triggers;
}

std::string counted(const program::Names& defects) {
  std::map<std::string, int> counts;
  for (const std::string& defect : defects) ++counts[defect];
  std::string text;
  for (const auto& [defect, count] : counts)
    text += (text.empty() ? "" : ", ") + defect + " (" + std::to_string(count) + ")";
  return text;
}

std::string triggers_in(const program::Operation& operation, int ranks,
                        const std::vector<program::Trigger>& triggers) {
  const program::Features features = program::features_of(operation, ranks);
  std::string text;
  for (const program::Trigger& trigger : triggers) {
    if (trigger.matches(features)) text += protocol::trigger_mark(trigger.defect);
  }
  return text;
}

void run_sample(Case& c, const program::SampleCase& sample, EarlyMemory& early) {
  program::Seed seed = program::seed_from_environment();
  if (!setting(protocol::kFirstRound).empty()) seed.round += c.earlier_runs();
  const program::Triggers triggers = triggers_for(sample.name);
  const program::Steered steered = program::steer_around(triggers.avoided, program::generate(sample, seed));
  const program::Program& program = steered.program;

  c.state(protocol::kProgramDigest, program::digest_of(program));
  if (seed.round != 0) c.state(protocol::kProgramRound, std::to_string(seed.round));
  if (!steered.defects.empty()) c.state(protocol::kSteeredAround, counted(steered.defects));
  if (c.rank() == 0) {
    c.record(protocol::kOperations, static_cast<double>(program.operations.size()));
    if (!steered.defects.empty())
      c.record(protocol::kSteeredOperations, static_cast<double>(steered.defects.size()));
  }
  if (program.operations.empty()) throw CannotJudge(protocol::kNothingLeft);

  const auto note = [&](const program::Operation& operation) {
    return triggers_in(operation, program.ranks, triggers.tried);
  };
  const bool has_passed = run_program(c, program, early, note);
  const program::Steered control = program::steer_around(triggers.tried, program);
  if (control.defects.empty() || !on_any_rank(c, !has_passed)) return;
  if (!on_any_rank(c, !run_program(c, control.program, early, note)))
    c.state(protocol::kPassesWithout, counted(control.defects));
}

CaseDefinition definition_of(const program::SampleCase& sample, const std::shared_ptr<EarlyMemory>& early) {
  const auto body = [sample, early](Case& c) {
    c.before_finalize([early] { early->release(); });
    run_sample(c, sample, *early);
  };
  CaseDefinition definition{sample.name, Ranks{sample.ranks}, {Memory::host}, sample.uses_gpu, body};
  if (sample.uses_gpu) definition.memory = {kAllMemory.begin(), kAllMemory.end()};
  definition.level = sample.level;
  definition.subject = {sample.is_mixed ? "" : program::find_call(sample.calls.front())->section,
                        sample.calls};
  const std::string memory = sample.uses_gpu ? "any" : "host";
  definition.traits.memory = {memory, memory};
  definition.traits.is_generated = true;
  return definition;
}

// `gamut reproduce` hands over the programs that it wants to try, one on each line. It needs only the first
// that fails.
void add_given_programs(Catalog& catalog, const std::string& path,
                        const std::shared_ptr<EarlyMemory>& early) {
  std::ifstream file(path);
  const auto has_failed = std::make_shared<bool>(false);
  int number = 0;
  for (std::string line; std::getline(file, line);) {
    const program::Program program = program::from_text(line);
    const auto body = [program, early, has_failed](Case& c) {
      if (*has_failed) return c.unsupported("an earlier program has failed");
      c.before_finalize([early] { early->release(); });
      const auto no_note = [](const program::Operation& /*unused*/) { return ""; };
      *has_failed = on_any_rank(c, !run_program(c, program, *early, no_note));
    };
    catalog.add({protocol::kGivenProgramCase + std::to_string(++number),
                 Ranks{program.ranks},
                 {Memory::host},
                 false,
                 body});
  }
}

}  // namespace

void define_cases(Catalog& catalog) {
  const auto early = std::make_shared<EarlyMemory>();
  catalog.before_init = [early](const Device& device) { early->allocate(device); };
  if (const std::string path = setting(protocol::kGivenPrograms); !path.empty())
    return add_given_programs(catalog, path, early);
  for (const program::SampleCase& sample : program::sample_cases()) catalog.add(definition_of(sample, early));
}

}  // namespace gamut
