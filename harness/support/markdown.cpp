#include "harness/support/markdown.h"

#include "harness/support/regex.h"

namespace gamut {

std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (std::string_view("\\`*_[]|#~$@").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c == '\n' ? ' ' : c;
  }
  return replaced(replaced(replaced(escaped, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
}

std::string markdown_block(std::string_view text) {
  const std::string plain = printable(text);
  std::size_t longest = 2;
  for (const Strings& run : Regex("(`+)").groups_of_all(plain)) longest = std::max(longest, run[0].size());
  const std::string fence(longest + 1, '`');
  return fence + "\n" + plain + "\n" + fence + "\n";
}

std::string markdown_table(const Rows& rows) {
  std::string text;
  for (const Strings& row : rows) {
    for (const std::string& cell : row) text += "| " + markdown_text(cell) + " ";
    text += "|\n";
    if (&row == &rows.front()) text += "|" + join(Strings(row.size(), "---"), "|") + "|\n";
  }
  return text;
}

}  // namespace gamut
