// What the ranks measure: the kernels against memcpy, and `pingpong` against an outside benchmark.
#include <fmt/format.h>

#include <sstream>

#include "harness/benchmark/benchmark.h"
#include "harness/launch/launch.h"
#include "harness/support/errors.h"
#include "harness/support/interrupt.h"

namespace gamut {
namespace {

constexpr double kLeastShareOfMemcpy = 0.7;
constexpr double kMostDisagreement = 0.05;
constexpr int kRounds = 15;
constexpr int kSmallMessage = 8;
constexpr int kLargeMessage = 4 << 20;

std::map<std::string, double> metrics_of(const Configuration& configuration, const fs::path& suite, int ranks,
                                         const std::string& name) {
  const Transcript transcript = launch({configuration.launch, suite, ranks, {name}, Limits()});
  throw_if_interrupted();
  if (transcript.cases.empty() || transcript.cases[0].metrics.empty() ||
      !transcript.cases[0].failures.empty())
    throw SetupError(name + " did not pass");
  return transcript.cases[0].metrics;
}

bool loads(const fs::path& program, const Configuration& configuration) {
  const Environment loader =
      merged(configuration.launch.environment,
             {{"LD_LIBRARY_PATH", variable("LD_LIBRARY_PATH", configuration.launch.rank_environment)}});
  return std::ranges::any_of(split(capture({{"ldd", program}, loader}).out, '\n'),
                             [&](const std::string& line) {
                               std::error_code ignored;
                               return fs::equivalent(Regex(R"(=> (/.*) \(0x)").capture(line).value_or(""),
                                                     configuration.libmpi, ignored);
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
                               configuration.libmpi));
}

// Of half a round trip.
double outside_microseconds(const fs::path& program, int bytes, const Configuration& configuration) {
  const bool is_netpipe = program.filename().string().starts_with("NP");
  const std::string size = std::to_string(bytes);
  const TemporaryFolder folder;
  const Strings osu{program, "-m", size + ":" + size, "-i", bytes == kSmallMessage ? "100000" : "200"};
  const Strings netpipe{program, "-l", size, "-u", size, "-p", "0", "-o", folder.path() / "table"};
  const Captured result = capture(configuration.launch.command(2, is_netpipe ? netpipe : osu));
  const bool has_table = is_netpipe && fs::exists(folder.path() / "table");
  const auto figure = Regex(R"((?m)^\s*)" + size + R"(\s+(\d+\.\d+))")
                          .capture(has_table ? read_file(folder.path() / "table") : result.out);
  if (!result.exit.ok() || !figure)
    throw SetupError(program.string() + " gave no figure:\n" + first_lines(result.err + result.out, 5));
  // NetPIPE's time has too few digits, and its megabit has 2^20 bits.
  return is_netpipe ? 8e6 * bytes / (std::stod(*figure) * (1 << 20)) : std::stod(*figure);
}

// Where the ranks land changes from launch to launch, and with it the speed, by more than the goal.
struct Series {
  std::vector<double> values;

  double median() {
    std::ranges::sort(values);
    return values[values.size() / 2];
  }
  std::string text() {
    const double middle = median();
    const int digits = middle < 100 ? 3 : 0;
    return fmt::format("{1:.{0}f} ({2:.{0}f} to {3:.{0}f})", digits, middle, values.front(), values.back());
  }
};

Figure agreement(const char* what, const char* unit, Series own, Series outside, const fs::path& program) {
  const double difference = own.median() / outside.median() - 1;
  return {fmt::format("{} of pingpong, against {}", what, program.filename().string()),
          fmt::format("{:+.1f}%", difference * 100), fmt::format("within {}%", kMostDisagreement * 100),
          std::abs(difference) <= kMostDisagreement,
          fmt::format("{} against {} {}; {} launches each", own.text(), outside.text(), unit, kRounds)};
}

}  // namespace

Figures measure_kernels(const Configuration& configuration, const fs::path& probe) {
  const auto metrics = metrics_of(configuration, probe, 1, "probe/kernels");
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
                         const std::string& outside) {
  const fs::path program = find_outside(outside, configuration);
  Series own_latency;
  Series own_bandwidth;
  Series latency;
  Series bandwidth;
  for (int round = 0; round < kRounds; ++round) {
    latency.values.push_back(outside_microseconds(program, kSmallMessage, configuration));
    const auto metrics = metrics_of(configuration, pingpong, 2, "pingpong/speed/host_to_host");
    own_latency.values.push_back(metrics.at("latency_us"));
    own_bandwidth.values.push_back(metrics.at("bandwidth_mb_s"));
    bandwidth.values.push_back(kLargeMessage / outside_microseconds(program, kLargeMessage, configuration));
  }
  return {agreement("latency", "us", own_latency, latency, program),
          agreement("bandwidth", "MB/s", own_bandwidth, bandwidth, program)};
}

}  // namespace gamut
