#include "harness/plan/origin.h"

#include <fmt/chrono.h>
#include <sys/utsname.h>

#include <system_error>

#include "harness/support/regex.h"

namespace gamut {
namespace {

std::string first_variable_set(const Strings& names) {
  for (const std::string& name : names) {
    if (std::string value = variable(name); !value.empty()) return value;
  }
  return "";
}

std::string distribution() try {
  return Regex(R"re((?m)^PRETTY_NAME="?([^"\n]*))re").capture(read_file("/etc/os-release")).value_or("");
} catch (const std::system_error&) {
  return "";  // a minimal container has no such file
}

}  // namespace

Origin this_origin(const std::string& version, const Strings& arguments, const Secrets& secrets) {
  const auto recordable = [&](const std::string& text) { return printable(secrets.hidden_in(text)); };
  Origin origin;
  origin.date = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
  origin.version = version;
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
