
#include <csignal>
#include <nlohmann/json.hpp>

#include "harness/commands/benchmark/benchmark.h"
#include "harness/launch/descendants.h"
#include "harness/record/journal.h"
#include "harness/support/errors.h"
#include "harness/support/interrupt.h"

namespace gamut {
namespace {

constexpr double kMostSeconds = 15;
constexpr Seconds kTimeToLeave{10};

bool has_verdict(const fs::path& out) {
  return std::ranges::any_of(names_in(out / "jobs"), [&](const std::string& job) {
    return std::ranges::any_of(Journal(out / "jobs" / job).read().results,
                               [](const auto& entry) { return was_tested(entry.second.verdict); });
  });
}

}  // namespace

Figures measure_upgrade(const Strings& specs, const Strings& selection, const Installation& installation) {
  if (specs.empty()) throw SetupError("--upgrade names no version");
  // The new cache has what was compiled, but no package.
  const TemporaryFolder cache(installation.cache());
  for (const char* compiled : {"objects", "kokkos"}) {
    fs::create_directories(installation.cache() / compiled);
    fs::create_directory_symlink(installation.cache() / compiled, cache.path() / compiled);
  }
  const fs::path out = cache.path() / "results";
  replace_file(cache.path() / "matrix.toml",
               "[[stack]]\nname = 'upgrade'\nconda = " + nlohmann::json(specs).dump() + "\n");
  Strings words{installation.gamut, "run", cache.path() / "matrix.toml", "--out", out};
  append(words, selection);

  adopt_orphans();
  const std::string packages = cache.path() / "mamba";
  const auto start = Clock::now();
  Process run({words,
               {{"GAMUT_CACHE", cache.path()},
                {"MAMBA_ROOT_PREFIX", packages},
                {"CONDA_PKGS_DIRS", packages + "/pkgs"}}});
  std::string said;
  run.wait_for([&] {
    said += run.out().read() + run.err().read();
    return run.exit() || pending_interrupt() != 0 || has_verdict(out);
  });
  const double seconds = Seconds(Clock::now() - start).count();
  run.signal_group(SIGTERM);
  end_descendants(kTimeToLeave);
  throw_if_interrupted();
  if (!has_verdict(out)) throw SetupError("no case was tested:\n" + first_lines(said, 8));
  const bool compiled = said.find("compiling the suites") != std::string::npos;
  return {{"first verdict on " + join(specs, " "), fmt::format("{:.1f} s", seconds),
           fmt::format("{} s", kMostSeconds), seconds <= kMostSeconds,
           compiled ? "download, installation and compiling included"
                    : "download and installation included; nothing had to be compiled"}};
}

}  // namespace gamut
