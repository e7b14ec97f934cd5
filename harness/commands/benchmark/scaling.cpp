#include <sys/resource.h>

#include <fstream>

#include "harness/commands/benchmark/benchmark.h"
#include "harness/pipeline/execution.h"
#include "harness/support/errors.h"
#include "harness/support/forked.h"
#include "harness/support/interrupt.h"

namespace gamut {
namespace {

constexpr int kFewConfigurations = 3;
constexpr int kFactor = 10;
constexpr double kMostGrowth = 11;

struct Cost {
  double seconds = 0;
  double mebibytes = 0;
};

void plan_and_record(Matrix matrix, int copies, const Arguments& arguments, const Context& context,
                     const fs::path& out) {
  matrix.stacks.assign(copies, StackSpec(matrix.stacks.front()));
  for (int i = 0; i < copies; ++i) matrix.stacks[i].name += "-" + std::to_string(i + 1);
  const double seconds = seconds_of(
      [&] { lay_out(plan_of(matrix, arguments, context), out, EarlierResults::discard, context); });
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  replace_file(out / "cost", fmt::format("{} {}", seconds, static_cast<double>(usage.ru_maxrss) / 1024));
}

// The work runs in a process of its own, since a process cannot reset its peak of memory.
Cost cost_of(const Matrix& matrix, int copies, const Arguments& arguments, const Context& context) {
  const TemporaryFolder out;
  Forked child([&] {
    plan_and_record(matrix, copies, arguments, context, out.path());
    return EXIT_SUCCESS;
  });
  wait_until([&] { return child.exit().has_value(); });
  throw_if_interrupted();
  Cost cost;
  if (std::ifstream file(out.path() / "cost"); !(file >> cost.seconds >> cost.mebibytes))
    throw SetupError("planning failed");
  return cost;
}

Figure growth(const char* what, double few, double many, const char* unit) {
  return {fmt::format("{} to plan and record {} times the configurations", what, kFactor),
          fmt::format("{:.1f}x", many / few), fmt::format("at most {}x", kMostGrowth),
          many <= few * kMostGrowth,
          fmt::format("{:.1f} {} for {}, {:.1f} for {}", many, unit, kFewConfigurations * kFactor, few,
                      kFewConfigurations)};
}

}  // namespace

Figures measure_scaling(const Matrix& matrix, const Arguments& arguments, const Context& context) {
  // The small case runs before and after the large one, since a machine's speed drifts.
  Cost few = cost_of(matrix, kFewConfigurations, arguments, context);
  const Cost many = cost_of(matrix, kFewConfigurations * kFactor, arguments, context);
  few.seconds = (few.seconds + cost_of(matrix, kFewConfigurations, arguments, context).seconds) / 2;
  return {growth("time", few.seconds, many.seconds, "s"),
          growth("memory", few.mebibytes, many.mebibytes, "MiB")};
}

}  // namespace gamut
