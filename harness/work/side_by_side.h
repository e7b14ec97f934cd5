#pragma once

#include "harness/work/part_runner.h"

namespace gamut {

struct Task {
  std::function<void(PartRunner&)> run;
  std::string_view kind;  // part_times.h has the kinds.

  bool expects_hang() const { return kind == kPartWithHang; }
};

// With a pool of cores, each task runs in a process of its own, beside the others. Without one, they run in
// turn. No task begins after an interrupt, or once the time is spent. Throws std::runtime_error if one fails.
void run_tasks(const std::vector<Task>& tasks, const Workplace& workplace);

// A task may have a log of its own while it runs. This adds those that a killed worker has left to the job's
// log.
void gather_logs(const fs::path& job_folder);

}  // namespace gamut
