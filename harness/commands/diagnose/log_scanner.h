// Matches a log of any length against the rules, a line at a time and in bounded memory.
#pragma once

#include <array>
#include <unordered_map>

#include "harness/data_files/data_files.h"

namespace gamut {

struct Sighting {
  std::uint64_t line = 0;
  std::uint64_t count = 0;
  std::string text;
};

struct LogFinding {
  const Diagnosis* diagnosis;
  Severity severity;  // In this log, an error may be the consequence of another.
  std::vector<Sighting> evidence;
  Strings rivals;
};

struct LogFindings {
  std::vector<LogFinding> known;
  std::vector<Sighting> unknown;  // No rule explains these errors.
};

class LogScanner {
 public:
  explicit LogScanner(const DataFiles& data);

  void add(std::uint64_t number, const std::string& text);
  LogFindings finish();

 private:
  enum Role : unsigned { kOfRule = 1, kError = 2, kNoError = 4, kContinues = 8, kBanner = 16 };
  using Hits = std::vector<int>;

  struct Line {
    std::uint64_t number = 0;
    std::string text;
    std::size_t prefix = 0;  // This many characters, such as a time stamp, are like the last line's.
    Hits hits;
  };
  // A message is a group of lines that belong together, such as a banner or a backtrace.
  struct Message {
    Sighting first_error;
    std::string last_line;  // This is kept only after an error that ends with a colon.
    Hits hits;
  };

  std::vector<Regex> gather_patterns();
  void sight(int pattern, std::uint64_t number, std::string_view text);
  bool may_be_wrapped_into(const std::string& text, std::size_t prefix) const;
  void match_joined();
  void end_paragraph(bool keep_last_line);
  void add_to_message(const Line& line);
  void end_message();
  std::vector<LogFinding> known_findings() const;

  const DataFiles& data_;
  std::unordered_map<std::string, int> indices_;
  std::vector<unsigned> roles_;
  RegexSet patterns_;
  std::vector<Sighting> sightings_;

  // These lines may be pieces of one wrapped line. Their buffers are reused, for speed.
  std::array<Line, 16> paragraph_;
  std::size_t paragraph_size_ = 0;
  std::string joined_;
  Hits joined_hits_;

  Message message_;
  int lines_left_in_banner_ = 0;
  std::unordered_map<std::uint64_t, Message> errors_;
};

std::string log_report(const LogFindings& findings);
std::string log_report_json(const LogFindings& findings);

bool shows_failure(const LogFindings& findings);

}  // namespace gamut
