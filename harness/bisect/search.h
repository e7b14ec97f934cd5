// Finding the point where a symptom came or went, or the settings that bring it.
#pragma once

#include "harness/bisect/evidence.h"

namespace gamut {

enum class Side { before, after, skipped };

struct Boundary {
  std::vector<Point> before;  // just ahead of the change; a merge has several
  Point after;
  std::vector<Point> skipped{};  // in between, so that any of them may be the change
};

// Points in the order of their making.
class History {
 public:
  using SideOf = std::function<Side(const Point&)>;

  virtual ~History() = default;
  virtual Boundary bisect(const Point& older, const Point& newer, const SideOf& side_of) = 0;
};

class ListHistory : public History {
 public:
  explicit ListHistory(std::vector<Point> points) : points_(std::move(points)) {}
  Boundary bisect(const Point& older, const Point& newer, const SideOf& side_of) override;

 private:
  std::vector<Point> points_;
};

struct Ends {
  Point older;
  Point newer;
  bool is_fix = false;  // the older one has the symptom

  const Point& good() const { return is_fix ? newer : older; }
  const Point& bad() const { return is_fix ? older : newer; }
};

// These throw SetupError if the good end turns out to have the symptom.
Boundary find_change(History& history, Ends ends, Evidence& evidence);

// A set of settings as a point: their names, sorted.
Point point_of(const Strings& names);
// Some of `names` that bring the symptom, and none of which can be left out.
Strings fewest_settings(Strings names, Evidence& evidence);

}  // namespace gamut
