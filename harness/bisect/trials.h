#pragma once

#include <deque>
#include <functional>

#include "harness/bisect/trial.h"

namespace gamut {

// All trials of one search. Each is written down at once, so that an interrupted search goes on from there.
class Trials {
 public:
  using Run = std::function<Trial(const Point&)>;

  // Takes up the trials in `journal` if they answer the same `question` and their search did not end. With no
  // journal, nothing is kept.
  explicit Trials(Run run, fs::path journal = {}, const std::string& question = "");

  const std::deque<Trial>& at(const Point& point) { return trials_[point]; }
  // Runs the test if it has not run there yet.
  const Trial& first(const Point& point) { return at(point).empty() ? another(point) : at(point).front(); }
  const Trial& another(const Point& point);

  // In the order of their first trials.
  const std::vector<Point>& points() const { return points_; }

  void finish() const;

 private:
  const Trial& add(const Point& point, Trial trial);

  Run run_;
  fs::path journal_;
  std::map<Point, std::deque<Trial>> trials_;
  std::vector<Point> points_;
};

}  // namespace gamut
