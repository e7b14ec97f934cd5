// In a soak, this decides which cases run again and how often, and adds up their results.
#pragma once

#include "harness/model/plan.h"
#include "harness/model/result.h"

namespace gamut {

class Repeats {
 public:
  Repeats(const WorkOrder& order, SoakRound round) : order_(order), round_(round) {}

  // Returns nothing once each case has had its runs, or can have no more.
  std::vector<WorkOrder> next_orders(const std::map<std::string, CaseResult>& results);

 private:
  const WorkOrder& order_;
  SoakRound round_;
  std::map<std::string, unsigned> runs_at_last_order_;
};

CaseResult with_first_run_counted(CaseResult result);

// `later` is the result of one more launch, in which the case ran until its first failure.
CaseResult with_more_runs(const CaseResult& earlier, CaseResult later, bool was_interrupted);

}  // namespace gamut
