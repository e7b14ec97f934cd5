#pragma once

#include <functional>

#include "harness/data_files/data_files.h"
#include "harness/launch/job_recipe.h"
#include "harness/launch/suite_launch.h"
#include "harness/model/result.h"

namespace gamut {

// The scheduler reaches the outside world through these, so that tests can replace it.
struct SchedulerPorts {
  std::function<Transcript(int ranks, const Strings& cases, const LaunchHooks&)> launch;
  // This gets each result as soon as there is one. A later result for a case replaces an earlier one.
  std::function<void(const CaseResult&)> record;
};

// A job while it runs: it launches cases, and keeps their results so far.
class JobState {
 public:
  JobState(const WorkOrder& order, const DataFiles& data, const SchedulerPorts& ports);

  const WorkOrder& order() const { return order_; }
  const DataFiles& data() const { return data_; }
  const PlannedCase& planned(const std::string& case_name) const { return *planned_.at(case_name); }
  std::string reproducer_of(const Strings& cases) const {
    return reproducer(order_, cases_named(order_.job, cases));
  }

  Transcript launch(int ranks, const Strings& cases, const LaunchHooks& hooks);
  // Whether the job was interrupted, or ran out of time.
  bool is_over() const { return is_over_; }

  bool has_result(const std::string& case_name) const { return results_.contains(case_name); }
  const CaseResult& result(const std::string& case_name) const { return results_.at(case_name); }
  // Returns the result with its diagnoses and its known defects.
  CaseResult identified(CaseResult result) const;

  // The result replaces an earlier one of its case.
  void record(CaseResult result);
  // An earlier failure of the case stands beside these, so that neither can hide the other.
  void add_to_record(const CaseResult& result);
  void record_launch_failure(CaseResult failure, const Strings& cases);
  // The case will run again, and what went wrong in it stands whatever happens then. Its printed errors do
  // not, since they may be another case's.
  void keep_failures_for_rerun(const CaseResult& result);

 private:
  const WorkOrder& order_;
  const DataFiles& data_;
  const SchedulerPorts& ports_;
  bool is_over_ = false;
  std::map<std::string, const PlannedCase*> planned_;
  std::map<std::string, CaseResult> results_;
  std::map<std::string, CaseResult> earlier_failures_;
};

}  // namespace gamut
