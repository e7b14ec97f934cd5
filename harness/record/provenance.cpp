#include "harness/record/provenance.h"

#include <fmt/chrono.h>
#include <sys/utsname.h>
#include <system_error>

#include "harness/support/markdown.h"
#include "harness/support/regex.h"

namespace gamut {
namespace {

std::string distribution() try {
  return Regex(R"re((?m)^PRETTY_NAME="?([^"\n]*))re").capture(read_file("/etc/os-release")).value_or("");
} catch (const std::system_error&) {
  return "";  // A minimal container has no such file.
}

constexpr std::size_t kMostPartsShown = 100;

Provenance known_lines(Provenance lines) {
  std::erase_if(lines, [](const auto& line) { return line.second.empty(); });
  return lines;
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
  for (std::size_t i = 0; i < std::min(parts.size(), kMostPartsShown); ++i) {
    Strings facts;
    for (const auto& [label, text] : provenance_of(parts[i])) facts.push_back(label + " " + text);
    lines.emplace_back(fmt::format("part {}", i + 1), join(facts, "; "));
  }
  if (parts.size() > kMostPartsShown)
    lines.emplace_back("more parts", fmt::format("results.json has all {}", parts.size()));
  return lines;
}

Provenance provenance_of(const Results& results) {
  Provenance lines = results.origin ? provenance_of(*results.origin) : Provenance();
  std::set<Provenance::value_type> said;
  for (const ConfigurationResults& each : results.configurations) {
    for (const auto& line : provenance_of(each.configuration)) {
      if (said.insert(line).second) lines.push_back(line);
    }
  }
  append(lines, provenance_of_parts(results));
  return lines;
}

Strings stack_versions(const Results& results) {
  // Which libraries are loaded, and so have a version, depends on the transport.
  std::map<std::string, std::map<std::string, std::string>> by_stack;
  for (const ConfigurationResults& each : results.configurations)
    by_stack[each.configuration.stack].merge(each.configuration.named_versions());
  Strings stacks;
  for (const auto& [stack, versions] : by_stack) {
    Strings parts;
    for (const auto& [component, version] : versions)
      parts.push_back(fmt::format("{} {}", component, version));
    stacks.push_back(stack + ": " + join(parts, ", "));
  }
  return stacks;
}

std::string provenance_text(const Results& results) {
  std::string lines;
  for (const auto& [label, text] : provenance_of(results))
    lines += fmt::format("{}: {}\n", label, replaced(text, "\n", " "));
  return printable(lines) + "\n";
}

std::string provenance_markdown(const Results& results) {
  Rows rows{{"this run", ""}};
  for (const auto& [label, text] : provenance_of(results)) rows.push_back({label, text});
  return "\n" + markdown_table(rows);
}

Origin this_origin(const Strings& arguments, const Secrets& secrets) {
  const auto recordable = [&](const std::string& text) { return printable(secrets.hidden_in(text)); };
  Origin origin;
  origin.date = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
  origin.version = GAMUT_VERSION;
  origin.command = recordable("gamut " + Command{arguments}.shell_line());
  origin.modules = split(recordable(variable("LOADEDMODULES")), ':');
  origin.job = recordable(
      first_variable_set({"FLUX_ENCLOSING_ID", "FLUX_JOB_ID", "SLURM_JOB_ID", "LSB_JOBID", "PBS_JOBID"}));
  origin.cluster = recordable(first_variable_set({"SLURM_CLUSTER_NAME", "LMOD_SYSTEM_NAME"}));
  origin.host = recordable(host_name());
  origin.os = distribution();
  if (utsname system{}; uname(&system) == 0) {
    origin.kernel = fmt::format("{} {}", std::data(system.sysname), std::data(system.release));
    origin.architecture = std::data(system.machine);
  }
  return origin;
}

}  // namespace gamut
