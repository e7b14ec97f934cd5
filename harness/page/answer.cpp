#include "harness/page/answer.h"

#include <fmt/format.h>

#include "harness/launch/transcript.h"
#include "harness/record/merge.h"
#include "harness/report/table.h"

namespace gamut {
namespace {

constexpr std::size_t kMostCausesKept = 1000;
constexpr std::size_t kMostCausesShown = 12;

const Diagnosis* find_diagnosis(const std::string& id, const std::vector<StoredRun>& runs) {
  for (const StoredRun& run : runs) {
    if (const auto found = std::ranges::find(run.diagnoses, id, &Diagnosis::id); found != run.diagnoses.end())
      return &*found;
  }
  return nullptr;
}

const std::string& id_of(std::size_t configuration, const std::vector<StoredRun>& runs) {
  auto run = runs.begin();
  for (; configuration >= run->results.configurations.size(); ++run)
    configuration -= run->results.configurations.size();
  return run->results.configurations[configuration].configuration.id;
}

std::string counted(std::size_t count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

// What a run as a whole did not meet.
std::vector<Judgement> judgements_of(const std::vector<StoredRun>& runs) {
  std::vector<Judgement> all;
  if (const std::string missing = missing_shards(runs); !missing.empty())
    all.push_back({"the run itself", false, missing});
  for (const StoredRun& run : runs) {
    for (const Judgement& each : run.results.judgements()) all.push_back(each);
    for (const std::string& unmet : run.results.unmet_requirements)
      all.push_back({"the run itself", false, unmet});
  }
  return all;
}

std::set<std::string> devices_of(const std::vector<StoredRun>& runs) {
  std::set<std::string> devices;
  for (const StoredRun& run : runs) {
    for (const auto& [configuration, suites] : run.results.configurations) {
      if (configuration.blocked.empty()) devices.insert(configuration.device);
    }
  }
  return devices;
}

}  // namespace

std::string html_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text))
    escaped += std::string_view("<>&\"'").find(c) != std::string_view::npos
                   ? fmt::format("&#{};", static_cast<int>(c))
                   : std::string(1, c);
  return escaped;
}

void PageAnswer::add(std::size_t configuration, const CaseResult& result) {
  ++cases_;
  passes_ += static_cast<std::size_t>(result.verdict == Verdict::pass);
  if (result.expected && !is_failure(result.verdict)) return;
  ++(result.expected ? known_cases_ : unexpected_cases_);
  Causes& causes = result.expected ? known_ : unexpected_;
  const std::string_view first_line =
      std::string_view(result.detail).substr(0, std::min<std::size_t>(result.detail.find('\n'), 100));
  const std::string likeness =
      name(result.verdict) + (!result.known_issue.empty() ? result.known_issue
                              : !result.diagnoses.empty() ? join(result.diagnoses, " ")
                                                          : line_shape(first_line));
  if (causes.size() >= kMostCausesKept && !causes.contains(likeness)) return;
  Cause& cause = causes[likeness];
  if (cause.cases++ == 0) cause.example = result;
  cause.configurations.insert(configuration);
}

// What has a diagnosis comes first, and what was not run last.
std::vector<const PageAnswer::Cause*> PageAnswer::commonest(const Causes& causes) {
  std::vector<const Cause*> sorted;
  for (const auto& [likeness, cause] : causes) sorted.push_back(&cause);
  std::ranges::stable_sort(sorted, std::greater(), [](const Cause* cause) {
    return std::tuple(!cause->example.diagnoses.empty(), is_failure(cause->example.verdict), cause->cases);
  });
  return sorted;
}

std::string PageAnswer::sentence(const std::vector<StoredRun>& runs) const {
  const std::string where = devices_of(runs).contains("soft") ? " on softgpu, which is not a GPU" : "";
  const std::vector<Judgement> judgements = judgements_of(runs);
  const auto unmet = std::ranges::find(judgements, false, &Judgement::is_met);
  const bool has_acceptance =
      std::ranges::any_of(runs, [](const StoredRun& run) { return !run.results.acceptance.empty(); });
  if (unmet != judgements.end() && has_acceptance) {
    return fmt::format("Not accepted: {} of {} not met.",
                       std::ranges::count(judgements, false, &Judgement::is_met),
                       counted(judgements.size(), "requirement"));
  }
  const auto has_status = [&](int status) {
    return std::ranges::count(runs, status, &StoredRun::exit_status) != 0;
  };
  if (unexpected_cases_ != 0) {
    const CaseResult& chief = commonest(unexpected_).front()->example;
    return fmt::format("{}: {} of {} {} unexpected{}{}.", passes_ == 0 ? "Nothing passed" : "Failed",
                       unexpected_cases_, counted(cases_, "result"), unexpected_cases_ == 1 ? "is" : "are",
                       where,
                       chief.diagnoses.empty() ? "" : "; the chief cause is " + chief.diagnoses.front());
  }
  if (unmet != judgements.end()) return "Failed: " + first_lines(unmet->detail, 1);
  if (!has_status(kAsExpected) || passes_ == 0)
    return "Nothing passed with an MPI, so this says nothing of one.";
  return fmt::format("{}: {} of {} passed{}, and nothing was unexpected.",
                     has_acceptance ? "Accepted" : "Passed", passes_, counted(cases_, "case"), where);
}

std::string PageAnswer::html(const Causes& causes, const std::vector<StoredRun>& runs) {
  std::vector<const Cause*> shown = commonest(causes);
  shown.resize(std::min(shown.size(), kMostCausesShown));
  std::string text;
  for (const Cause* cause : shown) {
    const CaseResult& example = cause->example;
    const std::size_t first = *cause->configurations.begin();
    const std::size_t others = cause->configurations.size() - 1;
    text += fmt::format(
        R"(<article class="cause"><h3><span class="verdict {0}">{0}</span> {1} on {2}{3}</h3><pre>{4}</pre><dl>)",
        name(example.verdict), counted(cause->cases, "case"), html_text(id_of(first, runs)),
        others == 0 ? "" : " and " + counted(others, "other configuration"),
        html_text(first_lines(example.detail, 8)));
    for (const std::string& id : example.diagnoses) {
      if (const Diagnosis* diagnosis = find_diagnosis(id, runs))
        text += fmt::format("<dt>Cause<dd>{} <code>{}</code><dt>Fix<dd>{}", html_text(diagnosis->cause),
                            html_text(id), html_text(diagnosis->fix));
    }
    if (!example.known_issue.empty()) text += "<dt>Known<dd>" + html_text(example.known_issue);
    text += fmt::format(
        R"(<dt>Example<dd><button class="link" data-configuration="{0}" data-case="{1}">{1}</button></dl></article>)",
        first, html_text(example.name));
  }
  return causes.size() > shown.size() ? text + "<p>The list of cases below has the rest.</p>" : text;
}

std::string PageAnswer::html(const std::vector<StoredRun>& runs) const {
  const std::string said = sentence(runs);
  std::string text = fmt::format(R"(<h1 id="answer" class="{}">{}</h1>)",
                                 said.starts_with("Passed") || said.starts_with("Accepted") ? "good" : "bad",
                                 html_text(said));
  for (const std::string& device : devices_of(runs))
    text += fmt::format(R"(<p class="device">Device <b>{}</b>: {}.</p>)", device, device_meaning(device));
  for (const auto& [requirement, is_met, detail] : judgements_of(runs)) {
    text += fmt::format(
        R"(<article class="cause"><h3><span class="verdict {}">{}</span> {}</h3><pre>{}</pre></article>)",
        is_met ? "pass" : "fail", is_met ? "met" : "not met", html_text(requirement), html_text(detail));
  }
  if (!unexpected_.empty()) text += "<h2>Causes</h2>" + html(unexpected_, runs);
  if (!known_.empty())
    text += fmt::format("<details><summary>{} expected, such as known issues</summary>{}</details>",
                        counted(known_cases_, "failure"), html(known_, runs));
  return text;
}

}  // namespace gamut
