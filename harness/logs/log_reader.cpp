#include "harness/logs/log_reader.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "harness/support/errors.h"
#include "harness/support/files.h"
#include "harness/support/interrupt.h"

namespace gamut {
namespace {

constexpr std::size_t kChunkSize = 1 << 18;
constexpr std::size_t kLongestPiece = 2000;

// Messages are ASCII, so UTF-16 reads like UTF-8 once its zero bytes are dropped.
class LineCutter {
 public:
  explicit LineCutter(const LineSink& sink) : sink_(sink) {}

  void add(std::string_view bytes) {
    while (!bytes.empty()) {
      const std::size_t room =
          escape_ == Escape::none ? std::min(bytes.size(), kLongestPiece - line_.size()) : 0;
      std::size_t plain = 0;
      while (plain < room && static_cast<unsigned char>(bytes[plain]) >= ' ') ++plain;
      plain != 0 ? static_cast<void>(line_.append(bytes.data(), plain)) : add_special(bytes[0]);
      bytes.remove_prefix(std::max<std::size_t>(plain, 1));
      if (line_.size() >= kLongestPiece) end_line();
    }
  }

  void end_line() {
    // A log that was copied from a web page has no-break spaces.
    if (line_.find('\xa0') != std::string::npos) line_ = replaced(line_, "\xc2\xa0", " ");
    if (!line_.empty()) sink_(number_, line_);
    line_.clear();
    escape_ = Escape::none;
  }

 private:
  enum class Escape { none, begun, in_sequence };

  // In a log that has line feeds, a carriage return only redraws its line, as a progress bar does.
  void count_line_end(char byte) {
    if (byte == '\n') {
      number_ = ++line_feeds_ + 1;
    } else if (line_feeds_ == 0) {
      ++number_;
    }
  }

  void add_special(char byte) {
    if (byte == '\0') return;
    if (byte == '\n' || byte == '\r') {
      end_line();
      count_line_end(byte);
    } else if (byte == '\x1b') {
      escape_ = Escape::begun;
    } else if (escape_ == Escape::begun) {
      escape_ = byte == '[' || byte == '(' ? Escape::in_sequence : Escape::none;
    } else if (escape_ == Escape::in_sequence) {
      if (byte < ' ' || byte > '?') escape_ = Escape::none;
    } else {
      line_ += byte;
    }
  }

  const LineSink& sink_;
  std::string line_;
  std::uint64_t number_ = 1;
  std::uint64_t line_feeds_ = 0;
  Escape escape_ = Escape::none;
};

// A compressed log would pass for a healthy one.
std::string_view after_signature(std::string_view start, const std::string& file) {
  for (const char* signature : {"\x1f\x8b\x08", "\xfd\x37zXZ", "\x28\xb5\x2f\xfd", "BZh91", "PK\x03\x04"}) {
    if (start.starts_with(signature))
      throw InputError(file + ": it is compressed; unpack it, as in: zcat FILE | gamut diagnose -");
  }
  for (const std::string_view mark : {"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"}) {
    if (start.starts_with(mark)) return start.substr(mark.size());
  }
  return start;
}

}  // namespace

void read_log(const std::string& file, const LineSink& sink) {
  const auto unreadable = [&] { return InputError(file + ": " + std::strerror(errno)); };
  const Descriptor input(file == "-" ? dup(STDIN_FILENO)
                                     : open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (input.number() < 0) throw unreadable();
  LineCutter cutter(sink);
  std::string chunk(kChunkSize, '\0');
  for (bool is_first = true;; throw_if_interrupted()) {
    if (pollfd watched{input.number(), POLLIN, 0}; poll(&watched, 1, 100) <= 0) continue;
    const ssize_t count = read(input.number(), chunk.data(), chunk.size());
    if (count == 0) break;
    if (count < 0 && errno == EAGAIN) continue;
    if (count < 0) throw unreadable();
    const std::string_view bytes(chunk.data(), static_cast<std::size_t>(count));
    cutter.add(std::exchange(is_first, false) ? after_signature(bytes, file) : bytes);
  }
  cutter.end_line();
}

}  // namespace gamut
