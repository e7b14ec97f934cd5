#include "harness/report/columns.h"

#include <fmt/format.h>

#include <algorithm>

namespace gamut {

std::string counted(std::size_t count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string some_of(Strings names, std::size_t most_shown) {
  const std::size_t count = names.size();
  names.resize(std::min(count, most_shown));
  return join(names, ", ") + (count > most_shown ? fmt::format(" and {} more", count - most_shown) : "");
}

std::string field(std::string_view label, const std::string& text) {
  return fmt::format("    {:<11}{}\n", label, join(split(text, '\n'), "\n" + std::string(15, ' ')));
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

}  // namespace gamut
