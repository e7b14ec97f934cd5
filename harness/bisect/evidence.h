// Whether a point has the symptom, where one run may not tell. docs/bisect.md has the method.
#pragma once

#include "harness/bisect/trials.h"

namespace gamut {

class Evidence {
 public:
  static constexpr std::size_t kMostRuns = 200;  // at one point

  Evidence(Trials& trials, Symptom symptom, double confidence)
      : trials_(trials), symptom_(std::move(symptom)), confidence_(confidence) {}

  const Symptom& symptom() const { return symptom_; }

  // One run, or several once the symptom has been seen to come and go.
  Sight look(const Point& point);

  // Repeats the test on both sides of an answer until chance would hardly explain it. Returns the one of
  // `clean` that has the symptom after all, if any.
  std::optional<Point> refute(const Point& shown, const std::vector<Point>& clean);

  // That of the last answer which was not refuted.
  double confidence_reached() const { return reached_; }

  struct Tally {
    std::size_t shown = 0;
    std::size_t absent = 0;
    std::size_t after_first = 0;  // judged runs since it first showed
    std::string why{};            // others were not judged
  };
  Tally tally(const Point& point) const;

 private:
  std::size_t runs_for_each_look() const;
  double chance(const Point& shown, const Point& clean) const;

  Trials& trials_;
  Symptom symptom_;
  double confidence_;
  int answers_ = 0;
  double reached_ = 0;
};

}  // namespace gamut
