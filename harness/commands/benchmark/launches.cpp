#include "harness/commands/benchmark/benchmark.h"
#include "harness/launch/job_recipe.h"
#include "harness/pipeline/execution.h"
#include "harness/record/journal.h"
#include "harness/support/errors.h"
#include "harness/support/interrupt.h"
#include "harness/support/terminal.h"

namespace gamut {
namespace {

constexpr double kMostOverhead = 0.03;
// A launch over UCX costs more, so there is more to gain.
constexpr double kLeastGainOverUcx = 50;
constexpr double kLeastGain = 30;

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
  const double goal =
      plan.configurations.front().transport.starts_with("ucx") ? kLeastGainOverUcx : kLeastGain;
  return {"cases a second, against one launch each", fmt::format("{:.1f}x", together / alone),
          fmt::format("{}x", goal), together >= alone * goal,
          fmt::format("{:.1f} over {} cases, against {:.2f} over {} of them", together, all.size(), alone,
                      count)};
}

// A run of the cases that have no known defect, with the time that it has taken so far.
struct SoundRun {
  SoundRun(const Matrix& matrix, const Arguments& arguments, const Context& used_context)
      : context(used_context) {
    seconds = seconds_of([&] {
      plan = plan_of(matrix, arguments, context);
      keep_sound_cases(plan);
      lay_out(plan, out.path(), EarlierResults::discard, context);
    });
  }

  void execute_jobs(const JobIndexes& jobs, std::size_t cores) {
    if (!jobs.empty()) seconds += seconds_of([&] { execute(jobs, plan, out.path(), cores, context); });
    throw_if_interrupted();
  }

  void finish() {
    seconds += seconds_of([&] { record(plan, out.path(), context); });
    if (single_launches(plan, out.path()).empty()) throw SetupError("no case was tested");
  }

  const Context& context;
  TemporaryFolder out;
  Plan plan;
  double seconds = 0;
};

}  // namespace

Figures measure_launches(const Matrix& matrix, const BenchmarkRequest& request, const Arguments& arguments,
                         const Context& context) {
  Figures figures;
  if (contains(request.measurements, "overhead")) {
    SoundRun run(matrix, arguments, context);
    double by_hand = 0;
    std::size_t launches = 0;
    // The two sides alternate job by job, since a machine's speed drifts by more than the goal. With one
    // launch at a time, the harness gains nothing that could hide its cost.
    for (std::size_t job = 0; job < run.plan.jobs.size(); ++job) {
      run.execute_jobs({job}, 1);
      const std::vector<HandLaunch> same = logged_launches(run.plan.jobs[job], run.out.path());
      by_hand += seconds_by_hand(same, run.plan);
      launches += same.size();
    }
    run.finish();
    figures.push_back(overhead(run.seconds, by_hand, launches));
  }
  if (contains(request.measurements, "batching")) {
    SoundRun run(matrix, arguments, context);
    JobIndexes all;
    while (all.size() < run.plan.jobs.size()) all.push_back(all.size());
    run.execute_jobs(all, arguments.plan.parallel_jobs);
    run.finish();
    figures.push_back(
        batching(run.seconds, single_launches(run.plan, run.out.path()), request.sample, run.plan));
  }
  return figures;
}

}  // namespace gamut
