#include "harness/commands/bisect/evidence.h"

#include <cmath>

namespace gamut {

Evidence::Tally Evidence::tally(const Point& point) const {
  Tally counts;
  for (const Trial& trial : trials_.at(point)) {
    const Sight sight = symptom_.in(trial);
    if (sight.kind == Sight::unknown) {
      counts.why = sight.why;
      continue;
    }
    if (counts.shown != 0) ++counts.after_first;
    if (sight.kind == Sight::shown) ++counts.shown;
    if (sight.kind == Sight::absent) ++counts.absent;
  }
  return counts;
}

// With this many runs a step seldom goes the wrong way, and confirming the answer finds a wrong step.
std::size_t Evidence::runs_for_each_look() const {
  constexpr double kMissed = 0.1;
  double shown = 0;
  double absent = 0;
  for (const Point& point : trials_.points()) {
    const Tally counts = tally(point);
    shown += static_cast<double>(counts.shown);
    if (counts.shown != 0) absent += static_cast<double>(counts.absent);
  }
  if (absent == 0) return 1;
  return static_cast<std::size_t>(std::ceil(std::log(kMissed) / std::log(absent / (shown + absent))));
}

Sight Evidence::look(const Point& point) {
  trials_.first(point);
  for (const std::size_t wanted = runs_for_each_look();; trials_.another(point)) {
    const Tally counts = tally(point);
    if (counts.shown != 0) return {Sight::shown};
    if (counts.absent == 0) return {Sight::unknown, counts.why};
    if (counts.absent >= wanted || trials_.at(point).size() >= kMostRuns) return {Sight::absent};
  }
}

// This is Fisher's exact test: the chance that all failures fall on one side, if both sides fail equally
// often. The run that first showed the symptom chose the point, so it does not count.
double Evidence::chance(const Point& shown, const Point& clean) const {
  const Tally bad = tally(shown);
  const std::size_t clean_runs = tally(clean).absent;
  double product = 1;
  for (std::size_t i = 0; i + 1 < bad.shown; ++i)
    product *=
        static_cast<double>(bad.after_first - i) / static_cast<double>(bad.after_first + clean_runs - i);
  return product;
}

std::optional<Point> Evidence::refute(const Point& shown, const std::vector<Point>& clean) {
  // Each answer gets half of the doubt that is left, so that all of them together stay within it.
  const double doubt = std::ldexp(1 - confidence_, -++answers_) / static_cast<double>(clean.size());
  double all_chances = 0;
  for (const Point& point : clean) {
    if (look(point).kind == Sight::unknown) continue;
    while (confidence_ > 0 && tally(point).shown == 0 && chance(shown, point) > doubt) {
      const Point& next = trials_.at(shown).size() <= trials_.at(point).size() ? shown : point;
      if (trials_.at(next).size() >= kMostRuns) break;
      trials_.another(next);
    }
    if (tally(point).shown != 0) return point;
    all_chances += chance(shown, point);
  }
  reached_ = all_chances == 0 ? 0 : std::clamp(1 - std::ldexp(all_chances, answers_), 0.0, confidence_);
  return std::nullopt;
}

}  // namespace gamut
