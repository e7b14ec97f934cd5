#include "harness/commands/bisect/trial.h"

#include <nlohmann/json.hpp>

#include "harness/support/terminal.h"

namespace gamut {

const std::pair<const std::string, Outcome>* Symptom::example(const Trial& trial) const {
  const auto found = std::ranges::find_if(trial.cases, [&](const auto& entry) {
    if (entry.second.is_generated && !cases.contains(entry.first)) return false;
    return entry.second.sign == sign && !std::ranges::binary_search(shared, entry.first);
  });
  return found == trial.cases.end() ? nullptr : &*found;
}

// Another failure may have come first and hidden this one. Mere noise hides nothing.
Sight Symptom::in(const Trial& trial) const {
  if (!trial.problem.empty()) return {Sight::unknown, trial.problem};
  if (example(trial) != nullptr) return {Sight::shown};
  std::size_t clean = 0;
  std::string why = "none of the symptom's cases ran";
  if (const auto launch = trial.cases.find(kLaunch); launch != trial.cases.end())
    why += ": " + launch->second.detail;
  for (const auto& [case_name, usual_sign] : cases) {
    const auto found = trial.cases.find(case_name);
    if (found == trial.cases.end()) continue;
    const Outcome& outcome = found->second;
    if (outcome.verdict == Verdict::pass || outcome.verdict == Verdict::noisy ||
        (is_failure(outcome.verdict) && outcome.sign == usual_sign)) {
      ++clean;
    } else {
      why = (is_failure(outcome.verdict) ? "another symptom, " : "") + name(outcome.verdict) + ": " +
            outcome.detail;
    }
  }
  return 2 * clean > cases.size() ? Sight{Sight::absent} : Sight{Sight::unknown, why};
}

std::optional<Symptom> symptom_between(const Trial& good, const Trial& bad, const std::string& wanted,
                                       bool with_known_defects) {
  std::map<std::string, Symptom> by_sign;
  for (const auto& [case_name, outcome] : bad.cases) {
    const auto before = good.cases.find(case_name);
    const bool counts =
        wanted.empty() ? with_known_defects || outcome.known_issue.empty() : outcome.sign == wanted;
    if (counts && is_failure(outcome.verdict) && before != good.cases.end() &&
        was_tested(before->second.verdict) && before->second.sign != outcome.sign)
      by_sign[outcome.sign].cases[case_name] = before->second.sign;
  }
  if (by_sign.empty()) return std::nullopt;
  auto [sign, symptom] =
      *std::ranges::max_element(by_sign, {}, [](const auto& entry) { return entry.second.cases.size(); });
  symptom.sign = sign;
  for (const auto& [case_name, outcome] : good.cases) {
    if (outcome.sign == sign) symptom.shared.push_back(case_name);
  }
  return symptom;
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outcome, verdict, sign, detail, output, diagnosis, known_issue, reproduce,
                                   case_name, configuration, is_generated)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trial, problem, device, build, versions, hosts, cases)

namespace {
constexpr const char* kFinished = "finished";
}

Trials::Trials(Run run, fs::path journal, const std::string& question)
    : run_(std::move(run)), journal_(std::move(journal)) {
  if (journal_.empty()) return;
  const Strings lines = fs::exists(journal_) ? split(read_file(journal_), '\n') : Strings();
  if (lines.empty() || lines.front() != question || lines.back() == kFinished) {
    replace_file(journal_, question + "\n");
    return;
  }
  for (const std::string& line : lines) {
    // The last line may have been cut short.
    if (const auto entry = nlohmann::json::parse(line, nullptr, false); entry.is_array())
      add(entry.at(0), entry.at(1));
  }
  append_to_file(journal_, "\n");
  if (!points_.empty())
    announce("resuming; " + std::to_string(points_.size()) + " points are tested already");
}

const Trial& Trials::add(const Point& point, Trial trial) {
  if (trials_[point].empty()) points_.push_back(point);
  return trials_[point].emplace_back(std::move(trial));
}

const Trial& Trials::another(const Point& point) {
  const Trial& trial = add(point, run_(point));
  if (!journal_.empty()) {
    const auto entry = nlohmann::json::array({point, trial});
    append_to_file(journal_, entry.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  }
  return trial;
}

void Trials::finish() const {
  if (!journal_.empty()) append_to_file(journal_, std::string(kFinished) + "\n");
}

}  // namespace gamut
