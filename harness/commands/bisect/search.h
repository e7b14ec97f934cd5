#pragma once

#include "harness/commands/bisect/bisect.h"
#include "harness/commands/bisect/evidence.h"

namespace gamut {

enum class Side { before, after, skipped };

struct Boundary {
  std::vector<Point> before;  // These come just before the change. A merge has several.
  Point after;
  std::vector<Point> skipped{};  // Any of these may be the change.
};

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
  bool is_fix = false;  // The older end has the symptom.

  const Point& good() const { return is_fix ? newer : older; }
  const Point& bad() const { return is_fix ? older : newer; }
};

// These throw SetupError if the good end turns out to have the symptom.
Boundary find_change(History& history, Ends ends, Evidence& evidence);

Point point_of(const Strings& names);
// Returns some of `names` that bring the symptom, and of which none can be left out.
Strings fewest_settings(Strings names, Evidence& evidence);

}  // namespace gamut
