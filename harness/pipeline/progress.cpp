#include "harness/pipeline/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>

#include "harness/judge/excuse.h"
#include "harness/support/terminal.h"

namespace gamut {
namespace {

constexpr Seconds kBetweenRefreshes{0.5};
// An estimate from less of the run than this would mislead.
constexpr double kLeastShareForEstimate = 0.03;
constexpr std::size_t kUsualWidth = 80;

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : kUsualWidth;
}

std::string time_left(Seconds elapsed, double share_done) {
  if (share_done < kLeastShareForEstimate) return "time left unknown";
  if (share_done >= 1) return "ending";
  const double seconds = std::max(1.0, std::ceil(elapsed.count() * (1 - share_done) / share_done));
  return seconds < 100 ? fmt::format("about {} s left", seconds)
                       : fmt::format("about {} min left", std::round(seconds / 60));
}

}  // namespace

Progress::Progress(const Plan& plan, const JobIndexes& jobs, const fs::path& out, bool is_verbose)
    : plan_(plan),
      is_verbose_(is_verbose),
      is_terminal_(isatty(STDERR_FILENO) != 0 && variable("TERM") != "dumb") {
  for (const std::size_t job : jobs) suites_.emplace(job, Suite{JournalTail(out / plan.jobs.at(job).folder)});
}

Progress::~Progress() {
  erase_line();
}

void Progress::begin(std::size_t job) {
  suites_.at(job).began = Clock::now();
  if (is_verbose_) say("running " + name_of(job));
}

void Progress::end(std::size_t job, Outcome outcome) {
  read_news(job);
  Suite& suite = suites_.at(job);
  suite.has_ended = true;
  ++suites_ended_;
  if (is_terminal_ && !is_verbose_ && outcome != Outcome::failed) return;
  std::string word = outcome == Outcome::passed ? "ok" : "nothing passed";
  if (outcome == Outcome::failed) word = "FAILED";
  if (!suite.unexpected.empty()) word += fmt::format(", {} unexpected", suite.unexpected.size());
  say(fmt::format("{}/{} {}: {} ({}, {:.1f} s)", suites_ended_, suites_.size(), name_of(job), word,
                  counted(plan_.jobs.at(job).cases.size(), "case"),
                  Seconds(Clock::now() - suite.began.value_or(began_)).count()));
}

void Progress::refresh() {
  if (!is_terminal_ || Clock::now() - last_refresh_ < kBetweenRefreshes) return;
  last_refresh_ = Clock::now();
  for (const auto& [job, suite] : suites_) {
    if (suite.began && !suite.has_ended) read_news(job);
  }
  // A line that wrapped could not be written over.
  std::fprintf(stderr, "\r%s\x1b[K", line().substr(0, terminal_width() - 1).c_str());
}

void Progress::say(const std::string& text) {
  erase_line();
  announce(text);
  last_refresh_ = {};
}

void Progress::read_news(std::size_t job) {
  Suite& suite = suites_.at(job);
  JournalTail::News news = suite.journal.read();
  if (news.begins_anew) {
    suite.done.clear();
    suite.unexpected.clear();
  }
  for (CaseResult& result : news.results) {
    excuse(result, plan_.configurations.at(plan_.jobs.at(job).configuration), {.strict = plan_.strict});
    suite.done.insert(result.name);
    suite.unexpected.erase(result.name);
    if (!result.expected()) suite.unexpected.insert(result.name);
    suite.last_news = Clock::now();
  }
}

std::string Progress::name_of(std::size_t job) const {
  const Job& planned = plan_.jobs.at(job);
  return printable(test_name(plan_.configurations.at(planned.configuration), planned));
}

// Many suites may have begun and be waiting for cores, so this names the one that last had a result.
std::string Progress::running() const {
  JobIndexes begun;
  for (const auto& [job, suite] : suites_) {
    if (suite.began && !suite.has_ended) begun.push_back(job);
  }
  if (begun.empty()) return "";
  const std::size_t latest =
      std::ranges::max(begun, {}, [&](std::size_t job) { return suites_.at(job).last_news; });
  const Job& job = plan_.jobs.at(latest);
  const Configuration& configuration = plan_.configurations.at(job.configuration);
  const std::string others = begun.size() == 1 ? "" : fmt::format(" and {} more", begun.size() - 1);
  return printable(
      fmt::format(" | {} on {}/{}{}", job.suite, configuration.stack, configuration.transport, others));
}

std::string Progress::line() const {
  std::size_t cases = 0;
  std::size_t done = 0;
  std::size_t unexpected = 0;
  // Unsupported cases take no time, so the estimate leaves them out.
  double work = 0;
  double work_done = 0;
  for (const auto& [job, suite] : suites_) {
    unexpected += suite.unexpected.size();
    for (const PlannedCase& planned : plan_.jobs.at(job).cases) {
      const bool is_done = suite.has_ended || suite.done.contains(planned.name);
      ++cases;
      if (is_done) ++done;
      if (!planned.is_unsupported) ++work;
      if (!planned.is_unsupported && is_done) ++work_done;
    }
  }
  return fmt::format("{}/{} cases, {} failed, {}{}", done, cases, unexpected,
                     time_left(Clock::now() - began_, work_done / std::max(work, 1.0)), running());
}

void Progress::erase_line() const {
  if (is_terminal_) std::fputs("\r\x1b[K", stderr);
}

}  // namespace gamut
