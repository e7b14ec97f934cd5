
#include <cmath>

#include "harness/commands/benchmark/benchmark.h"
#include "harness/launch/suite_launch.h"
#include "harness/support/errors.h"
#include "harness/support/interrupt.h"

namespace gamut {
namespace {

constexpr double kLeastShareOfMemcpy = 0.7;
constexpr double kMostDisagreement = 0.05;
constexpr int kRounds = 31;
constexpr int kSmallMessage = 8;
constexpr int kLargeMessage = 4 << 20;

std::map<std::string, double> metrics_of(const Configuration& configuration, const fs::path& suite, int ranks,
                                         const std::string& name) {
  const Transcript transcript = launch({configuration.launch.recipe, suite, ranks, {name}, Limits()});
  throw_if_interrupted();
  if (transcript.cases.empty() || transcript.cases[0].metrics.empty() ||
      !transcript.cases[0].failures.empty())
    throw SetupError(name + " did not pass");
  return transcript.cases[0].metrics;
}

bool loads(const fs::path& program, const Configuration& configuration) {
  const Environment loader = merged(
      configuration.launch.recipe.environment,
      {{"LD_LIBRARY_PATH", variable("LD_LIBRARY_PATH", configuration.launch.recipe.rank_environment)}});
  return std::ranges::any_of(needed_libraries(program, loader), [&](const auto& library) {
    std::error_code ignored;
    return fs::equivalent(library.second, configuration.probe.libmpi, ignored);
  });
}

fs::path find_outside(const std::string& named, const Configuration& configuration) {
  for (const std::string& name :
       named.empty() ? Strings{"osu_latency", "NPopenmpi", "NPmpich2", "NPmpi"} : Strings{named}) {
    if (const auto program = find_program(name); program && loads(*program, configuration))
      return fs::absolute(*program);
  }
  throw SetupError(fmt::format("there is no {} that loads {}; --outside names one",
                               named.empty() ? "osu_latency or NetPIPE" : "'" + named + "'",
                               configuration.probe.libmpi));
}

double outside_microseconds(const fs::path& program, int bytes, const Configuration& configuration) {
  const bool is_netpipe = program.filename().string().starts_with("NP");
  const std::string size = std::to_string(bytes);
  const TemporaryFolder folder;
  const Strings osu{program, "-m", size + ":" + size};
  const Strings netpipe{program, "-l", size, "-u", size, "-p", "0", "-o", folder.path() / "table"};
  const Captured result = capture(configuration.launch.recipe.command(2, is_netpipe ? netpipe : osu));
  const bool has_table = is_netpipe && fs::exists(folder.path() / "table");
  const auto figure = Regex(R"((?m)^\s*)" + size + R"(\s+(\d+\.\d+))")
                          .capture(has_table ? read_file(folder.path() / "table") : result.out);
  if (!result.exit.ok() || !figure)
    throw SetupError(program.string() + " gave no figure:\n" + first_lines(result.err + result.out, 5));
  // NetPIPE's time has too few digits, and its megabit has 2^20 bits.
  return is_netpipe ? 8e6 * bytes / (std::stod(*figure) * (1 << 20)) : std::stod(*figure);
}

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values.at(std::lround(share * static_cast<double>(values.size() - 1)));
}

// Where the ranks land changes the speed by more than the goal, so launches are compared in pairs.
struct Pairs {
  std::vector<double> own;
  std::vector<double> outside;
};

Figure agreement(const char* what, const char* unit, const Pairs& pairs, const fs::path& program) {
  std::vector<double> differences;
  for (std::size_t i = 0; i < pairs.own.size(); ++i)
    differences.push_back(pairs.own[i] / pairs.outside[i] - 1);
  const auto percent = [&](double share) {
    return fmt::format("{:+.1f}%", quantile(differences, share) * 100);
  };
  return {fmt::format("{} of pingpong, against {}", what, program.filename().string()), percent(0.5),
          fmt::format("within {}%", kMostDisagreement * 100),
          std::abs(quantile(differences, 0.5)) <= kMostDisagreement,
          fmt::format("{} pairs of launches, half of them from {} to {}; medians {:.4g} and {:.4g} {}",
                      kRounds, percent(0.25), percent(0.75), quantile(pairs.own, 0.5),
                      quantile(pairs.outside, 0.5), unit)};
}

}  // namespace

Figures measure_kernels(const Configuration& configuration, const fs::path& probe,
                        const std::string& case_name) {
  const auto metrics = metrics_of(configuration, probe, 1, case_name);
  Figures figures;
  for (const char* size : {"4", "64"}) {
    const double copy = metrics.at(fmt::format("memcpy_gb_s_at_{}", size));
    for (const char* kernel : {"fill", "check"}) {
      const double speed = metrics.at(fmt::format("{}_gb_s_at_{}", kernel, size));
      figures.push_back({fmt::format("{} of {} MiB on the CPU, against memcpy", kernel, size),
                         fmt::format("{:.0f}%", speed / copy * 100),
                         fmt::format("{}%", kLeastShareOfMemcpy * 100), speed >= copy * kLeastShareOfMemcpy,
                         fmt::format("{:.1f} against {:.1f} GB/s", speed, copy)});
    }
  }
  return figures;
}

Figures measure_pingpong(const Configuration& configuration, const fs::path& pingpong,
                         const std::string& case_name, const std::string& outside) {
  const fs::path program = find_outside(outside, configuration);
  Pairs latency;
  Pairs bandwidth;
  for (int round = 0; round < kRounds; ++round) {
    latency.outside.push_back(outside_microseconds(program, kSmallMessage, configuration));
    const auto metrics = metrics_of(configuration, pingpong, 2, case_name);
    latency.own.push_back(metrics.at("latency_us"));
    bandwidth.own.push_back(metrics.at("bandwidth_mb_s"));
    bandwidth.outside.push_back(kLargeMessage / outside_microseconds(program, kLargeMessage, configuration));
  }
  return {agreement("latency", "us", latency, program), agreement("bandwidth", "MB/s", bandwidth, program)};
}

}  // namespace gamut
