#include "harness/report/colour.h"

#include <unistd.h>

#include "harness/support/process.h"
#include "harness/support/regex.h"

namespace gamut {

std::string for_terminal(const std::string& report) {
  if (isatty(STDOUT_FILENO) == 0 || !variable("NO_COLOR").empty() || variable("TERM") == "dumb")
    return report;
  constexpr std::array<std::pair<const char*, const char*>, 3> kColours{{
      {"32", "pass|OK|ACCEPTED"},
      {"31", "fail|crash|hang|FAILED|NOT ACCEPTED|NOT MET|NOTHING PASSED"},
      {"33", "noisy|blocked|Device: soft"},
  }};
  std::string text = report;
  // At the start of a line or of a table's cell, which leaves the same words alone within a sentence.
  for (const auto& [code, words] : kColours)
    text = Regex(std::string("(?m)(^|  )(") + words + ")\\b")
               .replaced_in(text, std::string("\\1\x1b[") + code + "m\\2\x1b[0m");
  return text;
}

}  // namespace gamut
