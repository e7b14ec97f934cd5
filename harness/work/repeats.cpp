#include "harness/work/repeats.h"

#include "harness/model/repeated_results.h"

namespace gamut {
namespace {

// A case that a known defect always breaks would tell nothing new, and a hang would cost its timeout each
// time.
bool is_worth_repeating(const CaseResult& result) {
  return was_tested(result.verdict) && !(result.is_all_known() && !result.known.intermittent);
}

// A leak shows only within one process. But what a stack prints cannot be traced to one of a launch's runs,
// so a case that has failed gets a launch for each run. So does a timed case, since a launch reports one
// time.
bool repeats_within_launch(const PlannedCase& planned, const CaseResult& result) {
  const bool is_timed = planned.traits.times_messages || planned.traits.times_links;
  return !planned.owns_launch && !planned.leaves_file && !is_timed && result.failed_runs == 0;
}

double growth_runs(const CaseResult& result) {
  const auto runs = result.metrics.find(protocol::kGrowthRuns);
  return runs != result.metrics.end() ? runs->second : 0;
}

void take_growth(const CaseResult& from, CaseResult& result) {
  for (const auto& [name, value] : from.metrics) {
    if (name == protocol::kGrowthRuns || name.starts_with(protocol::kMemoryGrowth) ||
        name.starts_with(protocol::kDescriptorGrowth))
      result.metrics[name] = value;
  }
}

}  // namespace

std::vector<WorkOrder> Repeats::next_orders(const std::map<std::string, CaseResult>& results) {
  const bool steers = order_.configuration.required.steering != Steering::off;
  // The key is the number of runs in a launch, and then the number of the first new program, or 0.
  std::map<std::pair<unsigned, unsigned>, std::vector<PlannedCase>> groups;
  for (const PlannedCase& planned : order_.job.cases) {
    const auto found = results.find(planned.name);
    if (found == results.end()) continue;
    const CaseResult& result = found->second;
    // A case that has turned `unsupported` gains no run, and would be launched for ever.
    const bool has_gained = std::exchange(runs_at_last_order_[planned.name], result.runs) != result.runs;
    const bool is_new = round_.draws_new_programs && planned.traits.is_generated;
    if (result.runs >= round_.runs || !has_gained) continue;
    // A new program that is steered around the known defects is as good as a case that has never failed.
    const bool starts_afresh = is_new && result.is_all_known() && is_failure(result.verdict) && steers;
    if (!starts_afresh && !is_worth_repeating(result)) continue;
    const bool shares_launch = starts_afresh || repeats_within_launch(planned, result);
    groups[{shares_launch ? round_.runs - result.runs : 1, is_new ? result.runs : 0}].push_back(planned);
  }
  std::vector<WorkOrder> orders;
  for (const auto& [key, cases] : groups) {
    const auto [runs, first_round] = key;
    WorkOrder& order = orders.emplace_back(order_);
    order.job.cases = cases;
    order.strict = true;  // No sample may stand for a run.
    Environment& environment = order.configuration.launch.recipe.environment;
    if (runs > 1) environment["GAMUT_REPEAT"] = std::to_string(runs);
    if (first_round == 0) continue;
    environment[protocol::kFirstRound] = std::to_string(first_round);
    if (steers) order.configuration.required.steering = Steering::always;
  }
  return orders;
}

CaseResult with_first_run_counted(CaseResult result) {
  if (result.runs != 0 || !was_tested(result.verdict)) return result;
  result.runs = 1;
  result.failed_runs = is_failure(result.verdict) ? 1 : 0;
  return result;
}

CaseResult with_more_runs(const CaseResult& earlier, CaseResult later, bool was_interrupted) {
  if (later.verdict == Verdict::unsupported) return earlier;
  const auto begun = later.facts.extract(protocol::kRunsBegun);
  unsigned runs = begun ? static_cast<unsigned>(std::strtoul(begun.mapped().c_str(), nullptr, 10)) : 1;
  const bool has_failed = !later.failures.empty();
  if (later.verdict == Verdict::blocked && !has_failed) {
    --runs;
    // The runs that had ended before the interrupt have passed.
    if (was_interrupted) later = passed_case(later.name);
  }

  const bool is_first_failure = earlier.verdict == Verdict::pass && later.verdict != Verdict::pass;
  CaseResult total = is_first_failure ? later : with_later_failures(earlier, later);
  // The facts and the launch line have to lead to the first program whose failure is new.
  if (has_failed && ran_other_programs(earlier, later) && earlier.is_all_known()) {
    total.facts = merged(earlier.facts, later.facts);
    total.reproduce = later.reproduce;
  }
  total.runs = earlier.runs + runs;
  total.failed_runs = earlier.failed_runs + (has_failed ? 1 : 0);
  if (total.verdict == Verdict::pass) keep_worse_speeds(later, total);
  take_growth(growth_runs(later) >= growth_runs(earlier) ? later : earlier, total);
  return total;
}

}  // namespace gamut
