#include "harness/commands/benchmark/benchmark.h"
#include "harness/launch/job_recipe.h"
#include "harness/pipeline/execution.h"
#include "harness/record/journal.h"
#include "harness/support/errors.h"
#include "harness/support/interrupt.h"
#include "harness/support/terminal.h"

namespace gamut {
namespace {

constexpr double kMostOverhead = 0.05;
constexpr double kLeastGain = 50;

struct HandLaunch {
  const Job* job;
  Strings cases;
};

// By hand nothing would end a hang, and a case that does not run would flatter the count.
void keep_sound_cases(Plan& plan) {
  const Configuration& configuration = plan.configurations.front();
  for (Job& job : plan.jobs) {
    std::erase_if(job.cases, [&](const PlannedCase& planned) {
      const auto covers = [&](const KnownDefect& defect) {
        return defect.covers(planned.name, planned.traits.memory);
      };
      return planned.is_unsupported || configuration.missing_library(planned.name) != nullptr ||
             std::ranges::any_of(configuration.required.known_defects, covers);
    });
  }
  std::erase_if(plan.jobs, [](const Job& job) { return job.cases.empty(); });
}

std::vector<HandLaunch> logged_launches(const Job& job, const fs::path& out) {
  std::vector<HandLaunch> launches;
  for (const std::string& line : split(read_file(out / job.folder / kLogName), '\n')) {
    if (line.starts_with("$ ")) launches.push_back({&job, {}});
    if (line.starts_with("--- " + job.suite + "/")) launches.back().cases.push_back(line.substr(4));
  }
  return launches;
}

std::vector<HandLaunch> single_launches(const Plan& plan, const fs::path& out) {
  std::vector<HandLaunch> launches;
  for (const Job& job : plan.jobs) {
    for (const auto& [name, result] : Journal(out / job.folder).read().results) {
      if (was_tested(result.verdict) && name != job.launch_case()) launches.push_back({&job, {name}});
    }
  }
  return launches;
}

// Each launch is made by its reproducer, as a user would paste it.
double seconds_by_hand(const std::vector<HandLaunch>& launches, const Plan& plan) {
  double seconds = 0;
  for (const auto& [job, cases] : launches) {
    const TemporaryFolder folder(plan.limits.scratch_folder());
    const Command command{
        {"sh", "-c", reproducer(work_order(plan, *job), cases_named(*job, cases))}, {}, folder.path()};
    seconds += seconds_of([&] { capture(command, Seconds(plan.limits.suite_seconds)); });
  }
  return seconds;
}

Figure overhead(double seconds, double by_hand, std::size_t launches) {
  const double share = seconds / by_hand - 1;
  return {"the harness's own cost, against its launches by hand", fmt::format("{:+.1f}%", share * 100),
          fmt::format("under {}%", kMostOverhead * 100), share < kMostOverhead,
          fmt::format("{:.1f} against {:.1f} s, for {} launches", seconds, by_hand, launches)};
}

Figure batching(double seconds, const std::vector<HandLaunch>& all, std::size_t most, const Plan& plan) {
  std::vector<HandLaunch> sample;
  const std::size_t count = std::min(most, all.size());
  for (std::size_t i = 0; i < count; ++i) sample.push_back(all[(2 * i + 1) * all.size() / (2 * count)]);
  announce(fmt::format("giving {} cases a launch each", count));
  const double together = static_cast<double>(all.size()) / seconds;
  const double alone = static_cast<double>(count) / seconds_by_hand(sample, plan);
  return {"cases a second, against one launch each", fmt::format("{:.1f}x", together / alone),
          fmt::format("{}x", kLeastGain), together >= alone * kLeastGain,
          fmt::format("{:.1f} over {} cases, against {:.2f} over {} of them", together, all.size(), alone,
                      count)};
}

}  // namespace

Figures measure_launches(const Matrix& matrix, const BenchmarkRequest& request, const Arguments& arguments,
                         const Context& context) {
  const TemporaryFolder out;
  Plan plan;
  double seconds = seconds_of([&] {
    plan = plan_of(matrix, arguments, context);
    keep_sound_cases(plan);
    lay_out(plan, out.path(), EarlierResults::discard, context);
  });
  const bool wants_overhead = contains(request.measurements, "overhead");
  double by_hand = 0;
  std::size_t launches = 0;
  // The two sides alternate job by job, since a machine's speed drifts by more than the goal.
  for (std::size_t job = 0; job < plan.jobs.size(); ++job) {
    seconds += seconds_of([&] { execute({std::to_string(job + 1)}, plan, out.path(), 1, context); });
    throw_if_interrupted();
    if (!wants_overhead) continue;
    const std::vector<HandLaunch> same = logged_launches(plan.jobs[job], out.path());
    by_hand += seconds_by_hand(same, plan);
    launches += same.size();
  }
  seconds += seconds_of([&] { record(plan, out.path(), context); });
  const std::vector<HandLaunch> singles = single_launches(plan, out.path());
  if (singles.empty()) throw SetupError("no case was tested");
  Figures figures;
  if (wants_overhead) figures.push_back(overhead(seconds, by_hand, launches));
  if (contains(request.measurements, "batching"))
    figures.push_back(batching(seconds, singles, request.sample, plan));
  return figures;
}

}  // namespace gamut
