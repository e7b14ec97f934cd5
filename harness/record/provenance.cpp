#include "harness/record/provenance.h"

#include <fmt/format.h>

namespace gamut {
namespace {

constexpr std::size_t kMostPartsShown = 100;

Provenance known_lines(Provenance lines) {
  std::erase_if(lines, [](const ProvenanceLine& line) { return line.text.empty(); });
  return lines;
}

std::string in_one_line(const Provenance& lines) {
  Strings parts;
  for (const auto& [label, text] : lines) parts.push_back(fmt::format("{} {}", label, text));
  return join(parts, "; ");
}

}  // namespace

Provenance provenance_of(const Origin& origin) {
  return known_lines({{"date", origin.date},
                      {"gamut", origin.version},
                      {"command", origin.command},
                      {"modules", join(origin.modules, " ")},
                      {"job", origin.job},
                      {"cluster", origin.cluster},
                      {"host", origin.host},
                      {"os", origin.os},
                      {"kernel", origin.kernel},
                      {"architecture", origin.architecture}});
}

Provenance provenance_of(const Configuration& configuration) {
  return known_lines({{"modules of " + configuration.stack, join(configuration.modules, " ")},
                      {"packages of " + configuration.stack, join(configuration.packages, " ")}});
}

Provenance provenance_of_parts(const Results& results) {
  const std::vector<Origin>& parts = results.merged_from;
  Provenance lines;
  for (std::size_t i = 0; i < std::min(parts.size(), kMostPartsShown); ++i)
    lines.push_back({fmt::format("part {}", i + 1), in_one_line(provenance_of(parts[i]))});
  if (parts.size() > kMostPartsShown)
    lines.push_back({"more parts", fmt::format("results.json has all {}", parts.size())});
  return lines;
}

Provenance provenance_of(const Results& results) {
  Provenance lines = results.origin ? provenance_of(*results.origin) : Provenance();
  std::set<std::pair<std::string, std::string>> said;
  for (const ConfigurationResults& each : results.configurations) {
    for (const ProvenanceLine& line : provenance_of(each.configuration)) {
      if (said.emplace(line.label, line.text).second) lines.push_back(line);
    }
  }
  std::ranges::copy(provenance_of_parts(results), std::back_inserter(lines));
  return lines;
}

Strings stack_versions(const Results& results) {
  // Which libraries are loaded, and so have a version, depends on the transport.
  std::map<std::string, std::map<std::string, std::string>> by_stack;
  for (const ConfigurationResults& each : results.configurations) {
    const Configuration& configuration = each.configuration;
    for (const auto& [part, version] : configuration.versions) {
      const bool is_family = part == "mpi" && !configuration.mpi.empty();
      by_stack[configuration.stack].emplace(is_family ? configuration.mpi : part, version);
    }
  }
  Strings stacks;
  for (const auto& [stack, versions] : by_stack) {
    Strings parts;
    for (const auto& [part, version] : versions) parts.push_back(fmt::format("{} {}", part, version));
    stacks.push_back(stack + ": " + join(parts, ", "));
  }
  return stacks;
}

}  // namespace gamut
