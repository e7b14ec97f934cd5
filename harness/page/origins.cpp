#include "harness/page/origins.h"

#include <fmt/format.h>

#include "harness/page/answer.h"
#include "harness/record/provenance.h"

namespace gamut {
namespace {

// A merged run is as old as the last of its parts.
std::string date_of(const Results& results) {
  if (!results.merged_from.empty()) return std::ranges::max(results.merged_from, {}, &Origin::date).date;
  return results.origin ? results.origin->date : "no date recorded";
}

std::string provenance_html(const std::string& heading, const Results& results) {
  std::string lines;
  for (const auto& [label, text] : provenance_of(results))
    lines += fmt::format("<dt>{}<dd>{}", html_text(label), html_text(text));
  Strings summary{heading};
  append(summary, stack_versions(results));
  return fmt::format(R"(<details class="origin"><summary>{}</summary><dl>{}</dl></details>)",
                     html_text(join(summary, "; ")), lines);
}

}  // namespace

std::string run_label(const StoredRun& run) {
  const bool has_usual_name = run.file.filename().string().starts_with("results.json");
  const fs::path place = has_usual_name && run.file.has_parent_path() ? run.file.parent_path() : run.file;
  return place.string() + ", " + date_of(run.results);
}

std::string origins_html(const std::vector<StoredRun>& runs) {
  if (runs.size() == 1) return provenance_html("This run: " + date_of(runs[0].results), runs[0].results);
  std::string text = "<p>Runs:</p>";
  for (const StoredRun& run : runs) text += provenance_html(run_label(run), run.results);
  return text;
}

}  // namespace gamut
