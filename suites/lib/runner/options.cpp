#include "suites/lib/runner/options.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <iterator>
#include <nlohmann/json.hpp>
#include <sstream>

namespace gamut {
namespace {

constexpr std::array kLevels{"smoke", "standard", "full"};

Level level_named(const std::string& word) {
  const auto* found = std::find(kLevels.begin(), kLevels.end(), word);
  if (found == kLevels.end()) throw std::runtime_error("--gamut-level takes smoke, standard or full");
  return static_cast<Level>(found - kLevels.begin());
}

std::set<std::string> named_in(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istream_iterator<std::string>(file), {}};
}

std::set<std::string> numbered(const std::string& list, const Catalog& catalog) {
  std::set<std::string> names;
  std::istringstream ranges(list);
  for (std::string range; std::getline(ranges, range, ',');) {
    std::istringstream ends(range);
    std::size_t first = 0;
    ends >> first;
    std::size_t last = first;
    if (!ends.eof() && ends.peek() == '-') ends.ignore() >> last;
    if (ends.fail() || !ends.eof() || first == 0 || last < first || last > catalog.cases().size())
      throw std::runtime_error("--gamut-numbers: '" + range + "' is no range of this suite's cases");
    for (std::size_t number = first; number <= last; ++number) names.insert(catalog.cases()[number - 1].name);
  }
  return names;
}

}  // namespace

Options parse_options(int argc, char** argv, const Catalog& catalog) {
  Options options;
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    const std::string value = argument.substr(argument.find('=') + 1);
    if (argument == "--gamut-list") {
      options.list = true;
    } else if (argument == "--gamut-level=" + value) {
      options.level = level_named(value);
    } else if (argument == "--gamut-cases=" + value) {
      options.cases = named_in(value);
    } else if (argument == "--gamut-verify=" + value) {
      options.verified_case = value;
    } else if (argument == "--gamut-numbers=" + value) {
      options.cases = numbered(value, catalog);
    } else {
      throw std::runtime_error("unknown argument " + argument + "; see --help");
    }
  }
  return options;
}

const CaseDefinition* sole_case(const Catalog& catalog, const Options& options,
                                const std::string& gtest_filter) {
  std::string name = gtest_filter;
  std::replace(name.begin(), name.end(), '.', '/');
  if (options.cases && options.cases->size() == 1) name = *options.cases->begin();
  for (const CaseDefinition& definition : catalog.cases()) {
    if (definition.name == name) return &definition;
  }
  return nullptr;
}

std::string listing_line(const CaseDefinition& definition, bool lacks_call) {
  const Subject& subject = definition.subject;
  const CaseTraits& traits = definition.traits;
  const nlohmann::json listing{{"name", definition.name},
                               {"ranks", definition.ranks.count},
                               {"level", kLevels.at(static_cast<std::size_t>(definition.level))},
                               {"section", subject.section},
                               {"calls", subject.calls},
                               {"other_calls", subject.other_calls},
                               {"advice", subject.is_advice},
                               {"gpus", definition.gpus},
                               {"owns_launch", definition.start.has_value()},
                               {"needs_gpu_aware_mpi", definition.needs_gpu_aware_mpi},
                               {"unsupported", lacks_call},
                               {"leaves_file", static_cast<bool>(definition.verify)},
                               {"memory", traits.memory},
                               {"spread", protocol::kSpreadNames.at(static_cast<std::size_t>(traits.spread))},
                               {"jobs", traits.jobs},
                               {"jobs_at_once", traits.jobs_at_once},
                               {"compares_with_shell", traits.compares_with_shell},
                               {"tests_launcher", traits.tests_launcher},
                               {"tests_start", traits.tests_start},
                               {"times_links", traits.times_links},
                               {"times_messages", traits.times_messages},
                               {"fills_memory", traits.fills_memory},
                               {"disrupts_gpu", traits.disrupts_gpu},
                               {"is_generated", traits.is_generated}};
  return listing.dump();
}

}  // namespace gamut
