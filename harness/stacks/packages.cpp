#include "harness/stacks/packages.h"

#include "harness/support/errors.h"
#include "harness/support/regex.h"

namespace gamut {
namespace {

constexpr Seconds kLongestQuery{3};

Strings conda_builds(const fs::path& prefix) {
  const Regex record(R"(^((?:openmpi|mpich|mvapich|impi_rt|ucx|libfabric\d*|cuda-version|cuda-cudart|)"
                     R"(cudatoolkit|hdf5)-\d.*)\.json$)");
  Strings builds;
  for (const std::string& name : names_in(prefix / "conda-meta")) {
    if (const auto build = record.capture(name)) builds.push_back(*build);
  }
  return builds;
}

// A package manager that is absent or slow must not stop a run.
std::string ask_package_manager(const Strings& words) try {
  const Captured answer = capture({words, {{"LC_ALL", "C"}}}, kLongestQuery);
  return answer.exit.ok() ? trimmed(first_lines(answer.out, 1)) : "";
} catch (const SetupError&) {
  return "";
}

std::string system_package_of(const fs::path& file) {
  const std::string owner = ask_package_manager({"dpkg-query", "--search", file});
  if (owner.empty()) return ask_package_manager({"rpm", "--query", "--file", file});
  return ask_package_manager({"dpkg-query", "--show", "--showformat=${Package}_${Version}_${Architecture}",
                              owner.substr(0, owner.find(": "))});
}

}  // namespace

Strings package_builds(const fs::path& prefix, const fs::path& libmpi) {
  // An activated conda environment is found by its wrapper, so only libmpi leads to its prefix.
  const fs::path root = prefix.empty() ? libmpi.parent_path().parent_path() : prefix;
  if (root.empty()) return {};
  if (Strings builds = conda_builds(root); !builds.empty()) return builds;
  if (!is_within(libmpi, "/usr") && !is_within(libmpi, "/opt")) return {};
  const std::string package = system_package_of(libmpi);
  return package.empty() ? Strings() : Strings{package};
}

}  // namespace gamut
