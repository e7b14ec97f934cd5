#include "harness/report/provenance_text.h"

#include <fmt/format.h>

#include "harness/record/provenance.h"
#include "harness/report/markdown.h"

namespace gamut {

std::string provenance_text(const Results& results) {
  std::string lines;
  for (const auto& [label, text] : provenance_of(results))
    lines += fmt::format("{}: {}\n", label, replaced(text, "\n", " "));
  return printable(lines) + "\n";
}

std::string provenance_markdown(const Results& results) {
  Rows rows{{"this run", ""}};
  for (const auto& [label, text] : provenance_of(results)) rows.push_back({label, text});
  return "\n" + markdown_table(rows);
}

}  // namespace gamut
