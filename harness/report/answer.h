// The answer is the few lines that end a run's output, and that begin the page and summary.md.
#pragma once

#include "harness/report/tally.h"

namespace gamut {

struct Answer {
  struct Section {
    std::string sentence;
    Strings items{};
    bool may_be_shortened = false;
    std::set<std::size_t> shown_first{};
  };

  ExitStatus status = kNothingTested;
  std::string headline;
  std::vector<Section> sections;
  bool used_softgpu = false;

  // A page's heading is often read without the lines below it, so it names softgpu too.
  std::string heading() const {
    return headline + (used_softgpu ? " Run on softgpu, which is not a GPU." : "");
  }
};

struct TalliedRun {
  const Results* results;
  std::vector<Tally> tallies;
};

// `problems` are those of the runs taken together, such as a missing shard.
Answer answer_of(const std::vector<TalliedRun>& runs, const Strings& problems = {});

// The text fits a terminal of 120 columns. A brief answer shortens its lists.
enum class Length { brief, whole };
std::string answer_text(const Answer& answer, Length length);

std::string answer_markdown(const Answer& answer);

}  // namespace gamut
