#pragma once

#include "harness/model/plan.h"
#include "harness/record/journal.h"

namespace gamut {

// Shows how far a run has got, on standard error. A terminal gets one line that keeps changing, and a line
// for each suite that fails. A log gets a line for each suite.
class Progress {
 public:
  enum class Outcome { passed, skipped, failed };

  Progress(const Plan& plan, const JobIndexes& jobs, const fs::path& out, bool is_verbose);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void begin(std::size_t job);
  void end(std::size_t job, Outcome outcome);
  // This is cheap enough to call at any time.
  void refresh();
  void say(const std::string& text);

 private:
  struct Suite {
    JournalTail journal;
    std::set<std::string> done{};
    std::set<std::string> unexpected{};
    std::optional<Clock::time_point> began{};
    Clock::time_point last_news{};
    bool has_ended = false;
  };

  void read_news(std::size_t job);
  std::string name_of(std::size_t job) const;
  std::string running() const;
  std::string line() const;
  void erase_line() const;

  const Plan& plan_;
  bool is_verbose_;
  bool is_terminal_;
  std::map<std::size_t, Suite> suites_;
  std::size_t suites_ended_ = 0;
  Clock::time_point began_ = Clock::now();
  Clock::time_point last_refresh_{};
};

}  // namespace gamut
