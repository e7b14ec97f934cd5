#include "harness/report/listing.h"

#include <fmt/format.h>

namespace gamut {
namespace {

std::string describe(const PartFacts& part) {
  Strings words{part.version};
  for (const auto& [detail, text] : part.details) words.push_back(detail + ": " + text);
  if (!part.is_usable()) words = {part.problem.empty() ? part.absent : "blocked: " + part.problem};
  return "  " + part.name + ": " + join(words, "; ") + "\n";
}

std::string describe(const Configuration& configuration) {
  std::string text = configuration.id + "\n";
  for (const std::string& notice : configuration.notices) text += "  notice: " + notice + "\n";
  if (!configuration.blocked.empty()) {
    text += "  blocked: " + configuration.blocked + "\n";
    for (const std::string& line : configuration.blocked_output) text += "    " + line + "\n";
    return text;
  }
  if (!configuration.has_mpi()) return text;
  text +=
      fmt::format("  loads: {}\n  claims: {}\n  a message from device memory: {}\n",
                  loaded_versions(configuration), claims_of(configuration), configuration.device_transfer);
  if (!configuration.stand_in.empty()) text += "  " + configuration.stand_in + "\n";
  for (const PartFacts& part : configuration.parts) text += describe(part);
  return text + fmt::format("  files go to: {} ({})\n", configuration.scratch, configuration.file_system);
}

std::string describe(const Job& job, const Configuration& configuration, bool with_cases) {
  std::string text;
  for (const auto& [ranks, cases] : job.cases_by_ranks()) {
    text += fmt::format(
        "  {}: {} case{} on {} rank{}\n    {}\n", job.suite, cases.size(), cases.size() == 1 ? "" : "s",
        ranks, ranks == 1 ? "" : "s",
        configuration.launch.command(ranks, {job.binary, "--gamut-level=" + job.level}).shell_line());
    if (with_cases) text += "      " + join(cases, "\n      ") + "\n";
  }
  return text;
}

}  // namespace

std::string loaded_versions(const Configuration& configuration) {
  Strings versions;
  for (const auto& [part, version] : configuration.versions) {
    if (std::ranges::count(configuration.parts, part, &PartFacts::name) == 0)
      versions.push_back((part == "mpi" ? configuration.mpi : part) + " " + version);
  }
  return fmt::format("{} ({})", join(versions, ", "), configuration.libmpi);
}

std::string claims_of(const Configuration& configuration) {
  Strings claims;
  for (const auto& [claim, made] : configuration.claims) claims.push_back(claim + (made ? " yes" : " no"));
  return claims.empty() ? "nothing" : join(claims, ", ");
}

std::string stack_summary(const Configuration& configuration) {
  std::string summary = trimmed(configuration.mpi + " " + configuration.version_of("mpi"));
  const std::string library = configuration.transport == "ofi" ? "libfabric" : configuration.transport;
  if (configuration.versions.contains(library))
    summary += ", " + library + " " + configuration.version_of(library);
  return summary.empty() ? "-" : summary;
}

std::string plan_listing(const Plan& plan, bool with_cases) {
  Strings sections;
  for (const Configuration& configuration : plan.configurations) sections.push_back(describe(configuration));
  for (const Job& job : plan.jobs) {
    const Configuration& configuration = plan.configurations.at(job.configuration);
    if (configuration.blocked.empty())
      sections.at(job.configuration) += describe(job, configuration, with_cases);
  }
  for (const std::string& requirement : plan.unmet_requirements) sections.push_back(requirement + "\n");
  return join(sections, "\n");
}

}  // namespace gamut
