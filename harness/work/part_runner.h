#pragma once

#include "harness/model/results.h"
#include "harness/work/job_state.h"
#include "harness/work/part_times.h"
#include "harness/work/time_budget.h"

namespace gamut {

// What the parts of one job share.
struct Workplace {
  fs::path folder;
  const DataFiles& data;
  TimeBudget& budget;
  fs::path core_pool;  // Without a pool, the launches take no turns.
  std::size_t job_cost;
};

// Runs cases of a job through real launches, one launch at a time.
class PartRunner {
 public:
  // Of the parts that wait for cores, the one with the lowest `place` is served first.
  PartRunner(const Workplace& workplace, fs::path log, std::uint64_t place)
      : workplace_(workplace), log_(std::move(log)), place_(place) {}

  void run(const WorkOrder& order, const std::function<void(const CaseResult&)>& record);
  const PartTime& time() const { return time_; }

 private:
  Transcript launch_cases(const WorkOrder& order, int ranks, const Strings& cases, LaunchHooks hooks);
  Transcript launch_in_turn(unsigned cores, LaunchRequest request, LaunchHooks hooks);
  void stamp_libraries(const Transcript& transcript, const WorkOrder& order);

  const Workplace& workplace_;
  fs::path log_;
  std::uint64_t place_;
  Stamps stamps_;
  PartTime time_;
};

}  // namespace gamut
