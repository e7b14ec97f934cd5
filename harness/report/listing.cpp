#include "harness/report/listing.h"

#include "harness/support/terminal.h"

namespace gamut {
namespace {

std::string describe(const OptionalLibrary& library) {
  Strings words{library.version};
  for (const auto& [detail, text] : library.details) words.push_back(detail + ": " + text);
  if (!library.is_usable())
    words = {library.problem.empty() ? library.absent : "blocked: " + library.problem};
  return "  " + library.name + ": " + join(words, "; ") + "\n";
}

std::string describe(const Configuration& configuration) {
  std::string text = configuration.id + "\n";
  for (const std::string& notice : configuration.probe.notices) text += "  notice: " + notice + "\n";
  if (configuration.is_blocked()) {
    text += "  blocked: " + configuration.probe.failure.reason + "\n";
    for (const std::string& line : configuration.probe.failure.output) text += "    " + line + "\n";
    return text;
  }
  // A swept configuration has the libraries and the claims of the one that it repeats.
  if (!configuration.has_mpi() || !configuration.setting.empty()) return text;
  text += fmt::format("  loads: {}\n  claims: {}\n  a message from device memory: {}\n",
                      loaded_versions(configuration), claims_of(configuration),
                      name(configuration.probe.device_transfer));
  if (!configuration.launch.emulation.empty()) text += "  " + configuration.launch.emulation + "\n";
  for (const OptionalLibrary& library : configuration.probe.libraries) text += describe(library);
  return text + fmt::format("  files go to: {} ({})\n", configuration.probe.scratch,
                            configuration.probe.file_system);
}

std::string describe(const Job& job, const Configuration& configuration, bool with_cases) {
  std::string text;
  for (const auto& [ranks, cases] : job.cases_by_ranks()) {
    text += fmt::format(
        "  {}: {} on {}\n    {}\n", job.suite, counted(cases.size(), "case"), counted(ranks, "rank"),
        configuration.launch.recipe.command(ranks, {job.binary, "--gamut-level=" + name(job.level)})
            .shell_line());
    if (with_cases) text += "      " + join(cases, "\n      ") + "\n";
  }
  return text;
}

}  // namespace

std::string loaded_versions(const Configuration& configuration) {
  Strings versions;
  for (const auto& [library, version] : configuration.probe.versions) {
    if (std::ranges::count(configuration.probe.libraries, library, &OptionalLibrary::name) == 0)
      versions.push_back((library == "mpi" ? configuration.mpi : library) + " " + version);
  }
  return fmt::format("{} ({})", join(versions, ", "), configuration.probe.libmpi);
}

std::string claims_of(const Configuration& configuration) {
  Strings claims;
  for (const auto& [claim, made] : configuration.probe.claims)
    claims.push_back(claim + (made ? " yes" : " no"));
  return claims.empty() ? "nothing" : join(claims, ", ");
}

std::string stack_summary(const Configuration& configuration) {
  std::string summary = configuration.mpi_and_version();
  const std::string library = configuration.transport == "ofi" ? "libfabric" : configuration.transport;
  if (configuration.probe.versions.contains(library))
    summary += ", " + library + " " + configuration.version_of(library);
  return summary.empty() ? "-" : summary;
}

std::string plan_listing(const Plan& plan, bool with_cases) {
  Strings sections;
  for (const Configuration& configuration : plan.configurations) sections.push_back(describe(configuration));
  for (const Job& job : plan.jobs) {
    const Configuration& configuration = plan.configurations.at(job.configuration);
    if (!configuration.is_blocked())
      sections.at(job.configuration) += describe(job, configuration, with_cases);
  }
  for (const std::string& requirement : plan.unmet_requirements) sections.push_back(requirement + "\n");
  return join(sections, "\n");
}

}  // namespace gamut
