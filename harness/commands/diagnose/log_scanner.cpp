#include "harness/commands/diagnose/log_scanner.h"

#include <algorithm>
#include <set>
#include <span>

namespace gamut {
namespace {

constexpr std::size_t kNarrowestWrap = 40;
constexpr std::size_t kShortestMessage = 40;
constexpr int kLongestBanner = 40;
constexpr std::size_t kMostKindsOfError = 4096;
constexpr std::size_t kLongestQuote = 500;

bool is_letter(char c) {
  return (c | ' ') >= 'a' && (c | ' ') <= 'z';
}

std::string_view without_margins(std::string_view text) {
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  return text;
}

// Only words without a digit count, since those are the same for every rank, host and time.
std::uint64_t digest_of_words(std::string_view text) {
  constexpr std::uint64_t kPrime = 0x100000001b3;
  std::uint64_t digest = 0;
  std::uint64_t word = 0;
  bool has_digit = false;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    const char c = i < text.size() ? text[i] : ' ';
    if (c >= '0' && c <= '9') {
      has_digit = true;
    } else if (is_letter(c)) {
      word = word * 131 + static_cast<unsigned char>(c);
    } else {
      if (word != 0 && !has_digit) digest = (digest ^ word) * kPrime;
      word = 0;
      has_digit = false;
    }
  }
  return digest;
}

// Returns the length of a prefix, such as a time stamp, that two lines share but for its digits.
std::size_t shared_prefix(std::string_view one, std::string_view other) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  std::size_t length = 0;
  bool has_digit = false;
  for (std::size_t i = 0; i < std::min(one.size(), other.size()); ++i) {
    if (is_digit(one[i]) && is_digit(other[i])) {
      has_digit = true;
    } else if (one[i] != other[i]) {
      break;
    } else if (one[i] == ' ' && has_digit && one[i - 1] != ' ') {
      length = i + 1;
    }
  }
  return length;
}

Sighting quoted(Sighting sighting) {
  sighting.text = printable(sighting.text);
  return sighting;
}

}  // namespace

LogScanner::LogScanner(const DataFiles& data)
    : data_(data), patterns_(gather_patterns()), sightings_(roles_.size()) {}

std::vector<Regex> LogScanner::gather_patterns() {
  std::vector<Regex> all;
  const auto gather = [&](const std::vector<Regex>& patterns, Role role) {
    for (const Regex& pattern : patterns) {
      const auto [entry, is_new] = indices_.emplace(pattern.text(), all.size());
      if (is_new) all.push_back(pattern);
      roles_.resize(all.size());
      roles_.at(entry->second) |= role;
    }
  };
  for (const Diagnosis& rule : data_.diagnoses) {
    for (const auto* patterns : {&rule.all_of, &rule.or_all_of, &rule.any_of, &rule.none_of, &rule.explains})
      gather(*patterns, kOfRule);
  }
  gather(data_.logged_errors, kError);
  gather(data_.harmless, kNoError);
  gather(data_.results, kNoError);
  gather(data_.continuations, kContinues);
  gather({Regex("(^|[^-])-{74}$")}, kBanner);
  return all;
}

void LogScanner::sight(int pattern, std::uint64_t number, std::string_view text) {
  if (Sighting& sighting = sightings_[pattern]; sighting.count++ == 0)
    sighting = {number, 1, std::string(text.substr(0, kLongestQuote))};
}

// A line was wrapped only if it had no room for the next line's first word.
bool LogScanner::may_be_wrapped_into(const std::string& text, std::size_t prefix) const {
  const std::size_t last = paragraph_[paragraph_size_ - 1].text.size();
  const std::size_t first_word = std::min(text.find(' ', prefix + 1), text.size()) - prefix;
  return last + first_word >= std::max(text.size(), kNarrowestWrap);
}

void LogScanner::add(std::uint64_t number, const std::string& text) {
  const std::size_t prefix =
      paragraph_size_ != 0 ? shared_prefix(paragraph_[paragraph_size_ - 1].text, text) : 0;
  if (paragraph_size_ != 0 && !may_be_wrapped_into(text, prefix)) end_paragraph(/*keep_last_line=*/false);
  if (paragraph_size_ == paragraph_.size()) end_paragraph(/*keep_last_line=*/true);
  Line& line = paragraph_[paragraph_size_++];
  line.number = number;
  line.text = text;
  line.prefix = prefix;
  line.hits.clear();
  if (text.size() >= kShortestMessage || std::ranges::any_of(text, is_letter))
    patterns_.find_in(without_margins(text), line.hits);
  for (const int pattern : line.hits) sight(pattern, number, without_margins(text));
}

// A terminal wraps within words, and an editor between them.
void LogScanner::match_joined() {
  const std::span lines(paragraph_.data(), paragraph_size_);
  for (const bool between_words : {true, false}) {
    joined_.clear();
    for (const Line& line : lines) {
      const std::string_view text = std::string_view(line.text).substr(joined_.empty() ? 0 : line.prefix);
      joined_.append(between_words ? without_margins(text) : text);
      if (between_words) joined_ += ' ';
    }
    patterns_.find_in(without_margins(joined_), joined_hits_);
    for (const int pattern : joined_hits_) {
      const auto has_it = [&](const Line& line) { return contains(line.hits, pattern); };
      if ((roles_[pattern] & kOfRule) == 0 || std::any_of(lines.begin(), lines.end(), has_it)) continue;
      sight(pattern, lines.front().number, without_margins(joined_));
      for (Line& line : lines) line.hits.push_back(pattern);
    }
  }
}

void LogScanner::end_paragraph(bool keep_last_line) {
  if (paragraph_size_ > 1) match_joined();
  const std::size_t done = paragraph_size_ - static_cast<std::size_t>(keep_last_line);
  for (std::size_t i = 0; i < done; ++i) add_to_message(paragraph_[i]);
  if (keep_last_line) std::swap(paragraph_[0], paragraph_[done]);
  paragraph_size_ -= done;
}

void LogScanner::add_to_message(const Line& line) {
  unsigned roles = 0;
  for (const int pattern : line.hits) roles |= roles_[pattern];
  if ((roles & kBanner) != 0) {
    lines_left_in_banner_ = lines_left_in_banner_ > 0 ? 0 : kLongestBanner;
    return end_message();
  }
  if (lines_left_in_banner_ > 0) {
    --lines_left_in_banner_;
  } else if ((roles & kContinues) == 0) {
    end_message();
  }
  for (const int pattern : line.hits) {
    if ((roles_[pattern] & kOfRule) != 0 && !contains(message_.hits, pattern))
      message_.hits.push_back(pattern);
  }
  if (message_.first_error.count != 0 && message_.first_error.text.ends_with(':'))
    message_.last_line = without_margins(line.text).substr(0, kLongestQuote);
  if (Sighting& error = message_.first_error; (roles & (kError | kNoError)) == kError && error.count == 0) {
    error.line = line.number;
    error.count = 1;
    error.text = without_margins(line.text).substr(0, kLongestQuote);
  }
}

// Which rules apply is known only at the end, so each kind of error is kept with the patterns that it met.
void LogScanner::end_message() {
  if (message_.first_error.count != 0) {
    if (!message_.last_line.empty()) message_.first_error.text += " ... " + message_.last_line;
    std::uint64_t kind = digest_of_words(message_.first_error.text);
    for (const int pattern : message_.hits) kind += (pattern + 1ULL) * (pattern + 1ULL) * 0x9e3779b97f4a7c15;
    if (const auto seen = errors_.find(kind); seen != errors_.end()) {
      ++seen->second.first_error.count;
    } else if (errors_.size() < kMostKindsOfError) {
      errors_.emplace(kind, message_);
    }
  }
  message_.first_error.count = 0;
  message_.hits.clear();
  message_.last_line.clear();
}

std::vector<LogFinding> LogScanner::known_findings() const {
  const auto sighting_of = [&](const Regex& pattern) -> const Sighting& {
    return sightings_[indices_.at(pattern.text())];
  };
  std::vector<LogFinding> findings;
  Strings ids;
  Strings errors;
  for (const Diagnosis& rule : data_.diagnoses) {
    std::map<std::uint64_t, Sighting> by_line;
    for (const Regex* pattern : rule.grounds([&](const Regex& each) { return sighting_of(each).count != 0; }))
      by_line.emplace(sighting_of(*pattern).line, quoted(sighting_of(*pattern)));
    if (by_line.empty() || contains(ids, rule.id)) continue;
    LogFinding& finding = findings.emplace_back(LogFinding{&rule, rule.severity, {}, {}});
    for (const auto& [line, sighting] : by_line) finding.evidence.push_back(sighting);
    ids.push_back(rule.id);
    if (rule.severity == Severity::error) errors.push_back(rule.id);
  }
  for (LogFinding& finding : findings) {
    if (finding.severity == Severity::error && finding.diagnosis->follows_any(errors))
      finding.severity = Severity::consequence;
    std::ranges::copy_if(finding.diagnosis->rivals, std::back_inserter(finding.rivals),
                         [&](const std::string& id) { return contains(ids, id); });
  }
  std::ranges::stable_sort(
      findings, {}, [](const LogFinding& f) { return std::pair(f.severity, f.evidence.front().line); });
  return findings;
}

LogFindings LogScanner::finish() {
  end_paragraph(/*keep_last_line=*/false);
  end_message();
  LogFindings findings{known_findings(), {}};
  std::set<int> explained;
  for (const LogFinding& finding : findings.known) {
    const Diagnosis& rule = *finding.diagnosis;
    for (const auto* patterns : {&rule.all_of, &rule.or_all_of, &rule.any_of, &rule.explains}) {
      for (const Regex& pattern : *patterns) explained.insert(indices_.at(pattern.text()));
    }
  }
  for (const auto& [kind, message] : errors_) {
    if (std::ranges::none_of(message.hits, [&](int pattern) { return explained.contains(pattern); }))
      findings.unknown.push_back(quoted(message.first_error));
  }
  std::ranges::sort(findings.unknown, {}, &Sighting::line);
  return findings;
}

}  // namespace gamut
