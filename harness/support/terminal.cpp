#include "harness/support/terminal.h"

#include <unistd.h>

#include <algorithm>

#include "harness/support/regex.h"

namespace gamut {

std::string counted(std::size_t count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string field(std::string_view label, const std::string& text) {
  return fmt::format("    {:<12}{}\n", label, join(split(text, '\n'), "\n" + std::string(16, ' ')));
}

std::string aligned(const Rows& rows, std::size_t first_numeric_column) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Strings& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Strings& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += i < first_numeric_column ? fmt::format("{:<{}}  ", row[i], widths[i])
                                       : fmt::format("{:>{}}  ", row[i], widths[i]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string for_terminal(const std::string& report) {
  if (isatty(STDOUT_FILENO) == 0 || !variable("NO_COLOR").empty() || variable("TERM") == "dumb")
    return report;
  constexpr std::array<std::pair<const char*, const char*>, 3> kColours{{
      {"32", "pass|OK|ACCEPTED"},
      {"31", "fail|crash|hang|FAILED|NOT ACCEPTED|NOT MET|NOTHING PASSED"},
      {"33", "noisy|blocked|Device: soft"},
  }};
  std::string text = report;
  // Only a word at the start of a line or of a cell is coloured, and not one within a sentence.
  for (const auto& [code, words] : kColours)
    text = Regex(std::string("(?m)(^|  )(") + words + ")\\b")
               .replaced_in(text, std::string("\\1\x1b[") + code + "m\\2\x1b[0m");
  return text;
}

}  // namespace gamut
