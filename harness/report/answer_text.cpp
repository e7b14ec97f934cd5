#include "harness/report/answer.h"

#include "harness/support/markdown.h"

namespace gamut {
namespace {

constexpr std::size_t kColumns = 120;
// The lists of a brief answer share this many lines, but each has at least a few.
constexpr std::size_t kItemsInAll = 8;
constexpr std::size_t kFewestItems = 3;

std::string wrapped(const std::string& text, const std::string& indent) {
  std::string lines;
  std::string line;
  for (const std::string& word : split(replaced(printable(text), "\n", " "), ' ')) {
    if (!line.empty() && line.size() + 1 + word.size() > kColumns) {
      lines += line + "\n";
      line = indent + "  " + word;
    } else {
      line += line.empty() ? indent + word : " " + word;
    }
  }
  return lines + line + "\n";
}

std::set<std::size_t> places_shown(const Answer::Section& section, std::size_t count) {
  std::set<std::size_t> places;
  for (const std::size_t place : section.shown_first) {
    if (places.size() < count) places.insert(place);
  }
  for (std::size_t place = 0; places.size() < count; ++place) places.insert(place);
  return places;
}

}  // namespace

std::string answer_text(const Answer& answer, Length length) {
  const auto lists =
      std::ranges::count_if(answer.sections, [](const auto& each) { return !each.items.empty(); });
  const std::size_t share =
      std::max(kItemsInAll / static_cast<std::size_t>(std::max<std::ptrdiff_t>(lists, 1)), kFewestItems);
  std::string text = wrapped(answer.headline, "");
  for (const Answer::Section& section : answer.sections) {
    text += wrapped(section.sentence, "");
    const bool is_shortened =
        length == Length::brief && section.may_be_shortened && section.items.size() > share;
    const std::size_t shown = is_shortened ? share - 1 : section.items.size();
    for (const std::size_t place : places_shown(section, shown)) text += wrapped(section.items[place], "  ");
    if (is_shortened)
      text +=
          fmt::format("  and {} more, which summary.md and --verbose list\n", section.items.size() - shown);
  }
  return text;
}

std::string answer_markdown(const Answer& answer) {
  std::string text = "## Gamut: " + markdown_text(answer.heading()) + "\n\n";
  for (const Answer::Section& section : answer.sections) {
    text += markdown_text(section.sentence) + "\n\n";
    for (const std::string& item : section.items) text += "- " + markdown_text(item) + "\n";
    if (!section.items.empty()) text += "\n";
  }
  return text;
}

}  // namespace gamut
