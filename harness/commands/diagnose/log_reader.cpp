#include "harness/commands/diagnose/log_reader.h"

#include <algorithm>

#include "harness/support/text_file.h"

namespace gamut {
namespace {

constexpr std::size_t kLongestPiece = 2000;
constexpr std::size_t kLongestHeld = 1 << 16;

class LineCutter {
 public:
  explicit LineCutter(const LineSink& sink) : sink_(sink) {}

  void add(std::string_view bytes) {
    // Messages are ASCII, so UTF-16 reads like UTF-8 once its zero bytes are dropped.
    const auto is_special = [](char byte) { return byte == '\n' || byte == '\r' || byte == '\0'; };
    while (!bytes.empty()) {
      const auto* special = std::ranges::find_if(bytes, is_special);
      line_.append(bytes.begin(), special);
      if (line_.size() >= kLongestHeld) end_line();
      if (special == bytes.end()) return;
      if (*special != '\0') {
        end_line();
        count_line_end(*special);
      }
      bytes = {special + 1, bytes.end()};
    }
  }

  void end_line() {
    line_ = without_colour_codes(std::move(line_));
    // A log that was copied from a web page has no-break spaces.
    if (line_.find('\xa0') != std::string::npos) line_ = replaced(line_, "\xc2\xa0", " ");
    for (std::string_view rest = line_; !rest.empty();) {
      // A piece ends between words if it can, so that no word of an error is cut in two.
      const std::size_t space = rest.size() > kLongestPiece ? rest.rfind(' ', kLongestPiece) : 0;
      const std::string piece(rest.substr(0, space != 0 ? std::min(space, kLongestPiece) : kLongestPiece));
      sink_(number_, piece);
      rest.remove_prefix(piece.size());
    }
    line_.clear();
  }

 private:
  // In a log that has line feeds, a carriage return only redraws its line, as a progress bar does.
  void count_line_end(char byte) {
    if (byte == '\n') {
      ++line_feeds_;
      number_ = line_feeds_ + 1;
    } else if (line_feeds_ == 0) {
      ++number_;
    }
  }

  const LineSink& sink_;
  std::string line_;
  std::uint64_t number_ = 1;
  std::uint64_t line_feeds_ = 0;
};

}  // namespace

void read_log(const std::string& file, const LineSink& sink) {
  TextFile input(file, TextFile::Utf16::accepted);
  LineCutter cutter(sink);
  for (std::string_view piece = input.read(); !piece.empty(); piece = input.read()) cutter.add(piece);
  cutter.end_line();
}

}  // namespace gamut
