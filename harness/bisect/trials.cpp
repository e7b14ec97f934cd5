#include "harness/bisect/trials.h"

#include <nlohmann/json.hpp>

#include "harness/support/progress.h"

namespace gamut {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outcome, verdict, sign, detail, output, diagnosis, known_issue, reproduce)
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
    // The last may have been cut short.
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
