#include "harness/judge/printed_errors.h"

#include <span>

namespace gamut {
namespace {

// A banner whose end was lost must not swallow the errors after it.
constexpr std::size_t kLongestBanner = 40;

using Lines = std::span<const OutputLine>;

std::size_t message_length(Lines lines, const DataFiles& data) {
  std::size_t length = 1;
  if (is_banner_edge(lines.front().text)) {
    const Lines within = lines.subspan(1, std::min(lines.size() - 1, kLongestBanner));
    const auto end = std::ranges::find_if(within, is_banner_edge, &OutputLine::text);
    if (end != within.end()) length += static_cast<std::size_t>(end - within.begin()) + 1;
  }

  while (length < lines.size() && any_found_in(data.continuations, lines[length].text)) ++length;
  return length;
}

}  // namespace

std::vector<PrintedError> printed_errors(const std::vector<OutputLine>& output, const DataFiles& data) {
  std::vector<PrintedError> errors;
  if (std::ranges::none_of(output, &OutputLine::is_error)) return errors;
  for (Lines rest = output; !rest.empty();) {
    const Lines message = rest.first(message_length(rest, data));
    rest = rest.subspan(message.size());
    const auto error = std::ranges::find_if(message, &OutputLine::is_error);
    if (error == message.end()) continue;
    std::string text = "the stack printed: " + trimmed(error->text);
    // The lines after the error come first, since they say most about it.
    for (const Lines part : {Lines(error + 1, message.end()), Lines(message.begin(), error)}) {
      for (const OutputLine& line : part) {
        if (!is_banner_edge(line.text)) text += "\n" + trimmed(line.text);
      }
    }
    errors.push_back(
        {{.kind = FailureKind::printed_error, .text = text}, line_shape(error->text), error->phase});
  }
  return errors;
}

}  // namespace gamut
