#include "harness/work/side_by_side.h"

#include <csignal>
#include <list>

#include "harness/batch/core_pool.h"
#include "harness/record/journal.h"
#include "harness/support/forked.h"
#include "harness/support/interrupt.h"

namespace gamut {
namespace {

constexpr int kTaskInterrupted = 3;
// This many more tasks than cores are under way, since some of them wait for MPI_Finalize.
constexpr unsigned kSpareTasks = 3;
// Within a job, this many tasks have a place of their own in the queue for cores.
constexpr std::size_t kPlacesOfJob = 1024;

void add_to_log(const fs::path& part_log) {
  if (!fs::exists(part_log)) return;
  append_to_file(part_log.parent_path() / kLogName, read_file(part_log));
  fs::remove(part_log);
}

// The costliest job is served first, so that few jobs are half done at any time, and no long one is left
// over.
std::uint64_t place_in_queue(std::size_t job_cost, std::size_t task) {
  return (UINT32_MAX - std::min<std::uint64_t>(job_cost, UINT32_MAX)) * kPlacesOfJob +
         std::min(task, kPlacesOfJob - 1);
}

class RunningTask {
 public:
  RunningTask(const Task& task, std::size_t number, const Workplace& workplace, bool has_jobs_log)
      : log_(workplace.folder / (has_jobs_log ? kLogName : fmt::format("part-{}.log", number + 1))),
        error_file_(workplace.folder / fmt::format("part-{}.error", number + 1)),
        process_([&] {
          // A hang takes longest, so it starts first.
          const std::uint64_t place = task.expects_hang() ? 0 : place_in_queue(workplace.job_cost, number);
          return run(task, PartRunner(workplace, log_, place));
        }),
        expects_hang_(task.expects_hang()) {}

  bool expects_hang() const { return expects_hang_; }
  const fs::path& log() const { return log_; }
  Forked& process() { return process_; }

  // Call this once the process has ended. It returns what went wrong, or "".
  std::string finish() {
    const Exit exit = process_.exit().value();
    if (exit.code == kTaskInterrupted) raise(SIGTERM);
    if (exit.ok() || exit.code == kTaskInterrupted) return "";
    const std::string said = fs::exists(error_file_) ? read_file(error_file_) : "";
    fs::remove(error_file_);
    return said.empty() ? "a process of its worker " + exit.describe() : said;
  }

 private:
  int run(const Task& task, PartRunner runner) const try {
    task.run(runner);
    PartTime time = runner.time();
    time.kind = task.kind;
    append_to_file(log_, log_line(time));
    return pending_interrupt() != 0 ? kTaskInterrupted : EXIT_SUCCESS;
  } catch (const std::runtime_error& error) {
    replace_file(error_file_, error.what());
    return EXIT_FAILURE;
  }

  fs::path log_;
  fs::path error_file_;
  Forked process_;
  bool expects_hang_;
};

void run_side_by_side(const std::vector<Task>& tasks, const Workplace& workplace) {
  const unsigned most_of_a_kind = cores_in(workplace.core_pool) + kSpareTasks;
  std::list<std::size_t> waiting;
  while (waiting.size() < tasks.size()) waiting.push_back(waiting.size());
  std::list<RunningTask> running;
  std::string error;
  // The lines of two launches must not mix. So one task at a time writes to the job's log, where it can be
  // followed, and the logs of the others are added when no task is writing there.
  const fs::path jobs_log = workplace.folder / kLogName;
  const auto is_jobs_log_free = [&] { return std::ranges::count(running, jobs_log, &RunningTask::log) == 0; };
  std::vector<fs::path> finished_logs;

  const auto finish_if_ended = [&](RunningTask& task) {
    if (pending_interrupt() != 0) task.process().interrupt();
    if (!task.process().exit()) return false;
    const std::string problem = task.finish();
    if (error.empty()) error = problem;
    if (task.log() != jobs_log) finished_logs.push_back(task.log());
    return true;
  };
  const auto begin_if_there_is_room = [&](std::size_t number) {
    const Task& task = tasks[number];
    if (std::ranges::count(running, task.expects_hang(), &RunningTask::expects_hang) >= most_of_a_kind)
      return false;
    running.emplace_back(task, number, workplace, !task.expects_hang() && is_jobs_log_free());
    return true;
  };
  const auto are_all_done = [&] {
    running.remove_if(finish_if_ended);
    if (is_jobs_log_free()) std::ranges::for_each(std::exchange(finished_logs, {}), add_to_log);
    if (pending_interrupt() != 0 || workplace.budget.is_spent() || !error.empty()) waiting.clear();
    waiting.remove_if(begin_if_there_is_room);
    return running.empty();
  };
  wait_until(are_all_done, kNoLimit, [&] {
    Descriptors ends;
    for (RunningTask& task : running) ends.push_back(task.process().descriptor());
    return ends;
  });
  if (!error.empty()) throw std::runtime_error(error);
}

}  // namespace

void run_tasks(const std::vector<Task>& tasks, const Workplace& workplace) {
  if (!workplace.core_pool.empty()) return run_side_by_side(tasks, workplace);
  PartRunner runner(workplace, workplace.folder / kLogName, 0);
  for (const Task& task : tasks) {
    if (pending_interrupt() == 0 && !workplace.budget.is_spent()) task.run(runner);
  }
}

void gather_logs(const fs::path& job_folder) {
  for (const std::string& part_log : files_matching(job_folder, "part-*.log")) add_to_log(part_log);
}

}  // namespace gamut
