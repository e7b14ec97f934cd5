// Decides whether a point has the symptom, where one run may not tell. docs/bisect.md has the method.
#pragma once

#include "harness/commands/bisect/trial.h"
#include "harness/report/tally.h"

namespace gamut {

class Evidence {
 public:
  static constexpr std::size_t kMostRuns = 200;

  Evidence(Trials& trials, Symptom symptom, double confidence)
      : trials_(trials), symptom_(std::move(symptom)), confidence_(confidence) {}

  const Symptom& symptom() const { return symptom_; }

  // A look takes one run, or several once the symptom has been seen to come and go.
  Sight look(const Point& point);

  // Repeats the test on both sides of an answer until chance would hardly explain it. Returns the one of
  // `clean` that has the symptom after all, if any.
  std::optional<Point> refute(const Point& shown, const std::vector<Point>& clean);

  // This is the confidence in the last answer that was not refuted.
  double confidence_reached() const { return reached_; }

  struct Tally {
    std::size_t shown = 0;
    std::size_t absent = 0;
    std::size_t after_first = 0;
    std::string why{};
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
