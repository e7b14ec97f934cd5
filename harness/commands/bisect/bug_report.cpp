#include "harness/commands/bisect/bug_report.h"

#include <cmath>
#include <set>

#include "harness/support/markdown.h"
#include "harness/support/publication.h"

namespace gamut {
namespace {

std::string versions(const BisectAnswer& answer, const Trial& with, const Trial& without) {
  Rows rows{{"", "without the symptom", "with it"},
            {"tested", answer.title(answer.without), answer.title(answer.with)}};
  for (const auto& [component, version] : merged(with.versions, without.versions)) {
    Strings& row = rows.emplace_back(Strings{component});
    for (const Trial* trial : {&without, &with})
      row.push_back(trial->versions.contains(component) ? trial->versions.at(component) : "-");
  }
  return markdown_table(rows);
}

std::string symptom(const std::string& case_name, const Outcome& outcome, std::size_t cases,
                    const Publication& publication, const DataFiles& data) {
  Strings lines{outcome.detail};
  append(lines, outcome.output);
  std::string text = fmt::format("**{}** in {}{}:\n\n{}", name(outcome.verdict), markdown_text(case_name),
                                 cases > 1 ? fmt::format(" and {} more", cases - 1) : "",
                                 markdown_block(publication.text(join(lines, "\n"))));
  if (const Diagnosis* diagnosis = data.find_diagnosis(outcome.diagnosis)) {
    text += fmt::format("\n- Cause ({}): {}\n- Fix: {}\n", markdown_text(diagnosis->id),
                        markdown_text(diagnosis->cause), markdown_text(diagnosis->fix));
  }
  if (!outcome.known_issue.empty())
    text += "\nKnown defect: " + markdown_text(publication.text(outcome.known_issue)) + "\n";
  return text + "\n## Reproducer\n\n" + markdown_block(publication.shell_line(outcome.reproduce));
}

std::string steps(const BisectAnswer& answer, const Trials& trials, const Evidence& evidence,
                  const Publication& publication) {
  Rows rows{{"tested", "symptom", "runs that showed it"}};
  for (const Point& point : trials.points()) {
    const Evidence::Tally counts = evidence.tally(point);
    const std::size_t judged = counts.shown + counts.absent;
    const std::string seen = counts.shown != 0 ? "yes" : "no";
    const Strings skipped{answer.title(point), "skipped: " + publication.text(first_lines(counts.why, 1)),
                          ""};
    const Strings tested{answer.title(point), seen, fmt::format("{} of {}", counts.shown, judged)};
    rows.push_back(judged == 0 ? skipped : tested);
  }
  return markdown_table(rows);
}

Strings hosts_of(Trials& trials) {
  std::set<std::string> hosts;
  for (const Point& point : trials.points()) {
    for (const Trial& trial : trials.at(point)) hosts.insert(trial.hosts.begin(), trial.hosts.end());
  }
  return {hosts.begin(), hosts.end()};
}

BisectAnswer published(const BisectAnswer& raw, const Publication& publication) {
  BisectAnswer answer = raw;
  answer.sentence = publication.text(raw.sentence);
  for (std::string& note : answer.notes) note = publication.text(note);
  answer.title = [&](const Point& point) { return publication.text(raw.title(point)); };
  return answer;
}

}  // namespace

std::string bug_report(const BisectAnswer& raw_answer, Trials& trials, const Evidence& evidence,
                       const std::string& command_line, const Secrets& secrets, const DataFiles& data) {
  const Publication publication(secrets, hosts_of(trials));
  const BisectAnswer answer = published(raw_answer, publication);
  const Symptom& sought = evidence.symptom();
  const Trial& with = sought.first_to_show(trials.at(answer.with));
  const auto& [case_name, outcome] = *sought.example(with);
  std::string text = "# " + markdown_text(answer.sentence) + "\n\n";
  for (const std::string& note : answer.notes) text += markdown_text(note) + "\n\n";
  const double confidence = evidence.confidence_reached();
  text += fmt::format(
      "Device: {} ({}).\n\n{}\n\n", with.device, device_meaning(device_named(with.device).value()),
      confidence == 0
          ? "The answer was not confirmed by repeating the test."
          : fmt::format("Repeating the test on both sides confirmed the answer, with a confidence of {:g}%.",
                        std::floor(confidence * 1e4 + 1e-6) / 100));
  return text + "## Versions\n\n" + versions(answer, with, trials.first(answer.without)) +
         "\n## Symptom\n\n" + symptom(case_name, outcome, sought.cases.size(), publication, data) +
         "\n## The search\n\n" + markdown_block(publication.shell_line(command_line)) + "\n" +
         steps(answer, trials, evidence, publication);
}

}  // namespace gamut
