#include "harness/commands/benchmark/timed_command.h"
#include "harness/record/journal.h"
#include "harness/record/stored.h"
#include "harness/support/terminal.h"
#include "harness/work/part_times.h"

namespace gamut {
namespace {

constexpr double kLeastRateGain = 3;
constexpr int kManyCores = 64;

struct TimedRun {
  double seconds = 0;
  std::size_t judged = 0;

  double rate() const { return static_cast<double>(judged) / seconds; }
};

// The suites are compiled by an earlier command, whose time does not count.
TimedRun timed_run(const fs::path& gamut, const Strings& flags, const fs::path& out,
                   const Installation& installation) {
  const Environment cache{{"GAMUT_CACHE", installation.cache()}};
  Strings list{gamut, "list"};
  append(list, flags);
  cost_of({list, cache});
  Strings run{gamut, "run", "--no-require", "--out", out};
  append(run, flags);
  TimedRun timed{cost_of({run, cache}, kUnexpected).seconds};
  read_run(out, [&](std::size_t /*configuration*/, const std::string& /*suite*/, const CaseResult& result) {
    if (was_tested(result.verdict)) ++timed.judged;
  });
  if (timed.judged == 0) throw SetupError(gamut.string() + " judged no case");
  return timed;
}

// What the logs of runs say about the same runs on a machine with cores to spare.
struct SpreadOfWork {
  double core_seconds = 0;
  double longest_test = 0;
  std::string longest_name;
  double longest_hang = 0;

  // A test's parts then run side by side, and its trials of workarounds after them.
  void add_run(const fs::path& out) {
    for (const fs::path log : files_matching(out / "jobs", std::string("*/") + kLogName)) {
      std::map<std::string, double> longest;
      for (const PartTime& part : part_times_in(read_file(log))) {
        core_seconds += part.core_seconds;
        longest[part.kind] = std::max(longest[part.kind], part.seconds);
      }
      longest_hang = std::max(longest_hang, longest[kPartWithHang]);
      const double seconds = longest[kPartOfCases] + longest[kPartOfWorkarounds];
      if (seconds > longest_test) longest_name = log.parent_path().filename();
      longest_test = std::max(longest_test, seconds);
    }
  }

  Figure figure() const {
    const double even_share = core_seconds / kManyCores;
    return {fmt::format("the longest test on {} cores, against an even share of all the work", kManyCores),
            fmt::format("{:.2f}x", longest_test / even_share), "at most 1x", longest_test <= even_share,
            fmt::format("{:.1f} s for {}, against {:.1f} s; a known hang takes {:.1f} s besides",
                        longest_test, longest_name, even_share, longest_hang)};
  }
};

}  // namespace

Figures measure_rates(const Plan& plan, const Strings& selection, const std::string& against,
                      const Installation& installation) {
  const fs::path other = other_gamut(against);
  Figures figures;
  SpreadOfWork spread;
  std::set<Strings> measured;
  for (const Configuration& configuration : plan.configurations) {
    Strings flags = selection;
    append(flags, flags_that_choose(configuration, selection));
    if (!configuration.has_mpi() || configuration.is_blocked() || !measured.insert(flags).second) continue;
    const std::string name = configuration.stack + "/" + configuration.transport;
    announce("running " + name + " with each Gamut");
    const TemporaryFolder out;
    const TimedRun theirs = timed_run(other, flags, out.path() / "other", installation);
    const TimedRun own = timed_run(installation.gamut, flags, out.path() / "own", installation);
    spread.add_run(out.path() / "own");
    const double gain = own.rate() / theirs.rate();
    figures.push_back({"cases judged a second on " + name + ", against the other Gamut",
                       fmt::format("{:.2f}x", gain), fmt::format("{}x", kLeastRateGain),
                       gain >= kLeastRateGain,
                       fmt::format("{} in {:.1f} s, against {} in {:.1f} s", own.judged, own.seconds,
                                   theirs.judged, theirs.seconds)});
  }
  if (spread.core_seconds > 0) figures.push_back(spread.figure());
  return figures;
}

}  // namespace gamut
