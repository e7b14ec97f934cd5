#include "harness/commands/benchmark/timed_command.h"
#include "harness/support/terminal.h"

namespace gamut {
namespace {

constexpr double kLeastCompilingGain = 3;
constexpr double kLeastInstallGain = 1.5;

// The command gets a cache that has the stack's packages, but no suite that was compiled for any MPI.
double seconds_with_new_abi(const Strings& words, const Installation& installation) {
  const TemporaryFolder cache(installation.cache());
  for (const char* kept : {"conda", "mamba", "kokkos"}) {
    fs::create_directories(installation.cache() / kept);
    fs::create_directory_symlink(installation.cache() / kept, cache.path() / kept);
  }
  return cost_of({words, {{"GAMUT_CACHE", cache.path()}}}, kUnexpected).seconds;
}

double seconds_to_install(const fs::path& checkout) {
  announce("installing from " + checkout.string());
  const TemporaryFolder folder;
  cost_of({{"git", "clone", "--quiet", "--", fs::absolute(checkout), folder.path() / "clone"}});
  return cost_of({{folder.path() / "clone" / "ci" / "install", folder.path() / "prefix"}}).seconds;
}

}  // namespace

Figures measure_compiling(const Strings& selection, const std::string& against,
                          const Installation& installation) {
  const fs::path other = other_gamut(against);
  const TemporaryFolder out;
  const auto words_of = [&](const fs::path& gamut, Strings words) {
    words.insert(words.begin(), gamut);
    append(words, selection);
    return words;
  };
  const auto smoke_into = [&](const char* folder) {
    return Strings{"run", "--level", "smoke", "--no-require", "--out", out.path() / folder};
  };
  const auto figure = [&](const char* what, const Strings& own, const Strings& theirs) {
    const double other_seconds = seconds_with_new_abi(words_of(other, theirs), installation);
    return speed_up(what, seconds_with_new_abi(words_of(installation.gamut, own), installation),
                    other_seconds, kLeastCompilingGain);
  };
  // This installs the other Gamut's packages, and builds against Kokkos, which does not depend on the MPI.
  cost_of({words_of(other, {"list"}), {{"GAMUT_CACHE", installation.cache()}}});
  return {figure("a smoke run on a new ABI, against the other Gamut", smoke_into("own"), smoke_into("other")),
          figure("`gamut list` on a new ABI, against the other Gamut", {"list"}, {"list"})};
}

Figures measure_install(const Strings& checkouts) {
  if (checkouts.size() != 2)
    throw SetupError("it takes --checkout twice, for the old source and for the new");
  const double old_seconds = seconds_to_install(checkouts[0]);
  return {speed_up("ci/install from a clean checkout, against the old one", seconds_to_install(checkouts[1]),
                   old_seconds, kLeastInstallGain)};
}

}  // namespace gamut
