#include "harness/commands/bisect/search.h"

#include "harness/support/errors.h"

namespace gamut {
namespace {

[[noreturn]] void throw_good_end_is_bad() {
  throw SetupError("when the test was repeated, the good end showed the symptom too");
}

Strings part_of(const Strings& names, std::size_t index, std::size_t parts, bool is_inside) {
  Strings chosen;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if ((i * parts / names.size() == index) == is_inside) chosen.push_back(names[i]);
  }
  return chosen;
}

std::optional<Strings> smaller_set(const Strings& names, std::size_t parts, bool is_inside,
                                   Evidence& evidence) {
  for (std::size_t index = 0; index < parts; ++index) {
    Strings chosen = part_of(names, index, parts, is_inside);
    if (evidence.look(point_of(chosen)).kind == Sight::shown) return chosen;
  }
  return std::nullopt;
}

// This is Zeller's delta debugging.
Strings minimized(Strings names, Evidence& evidence) {
  for (std::size_t parts = 2; names.size() > 1;) {
    if (auto part = smaller_set(names, parts, true, evidence)) {
      names = std::move(*part);
      parts = 2;
    } else if (auto rest = smaller_set(names, parts, false, evidence)) {
      names = std::move(*rest);
      parts = std::max<std::size_t>(parts - 1, 2);
    } else if (parts < names.size()) {
      parts = std::min(2 * parts, names.size());
    } else {
      break;
    }
  }
  return names;
}

}  // namespace

Boundary ListHistory::bisect(const Point& older, const Point& newer, const SideOf& side_of) {
  auto low = std::ranges::find(points_, older);
  auto high = std::ranges::find(points_, newer);
  for (std::vector<decltype(low)> skipped;;) {
    std::vector<decltype(low)> open;
    for (auto point = low + 1; point < high; ++point) {
      if (!contains(skipped, point)) open.push_back(point);
    }
    if (open.empty()) return {{*low}, *high, {low + 1, high}};
    const auto middle = open[open.size() / 2];
    const Side side = side_of(*middle);
    if (side == Side::before) low = middle;
    if (side == Side::after) high = middle;
    if (side == Side::skipped) skipped.push_back(middle);
  }
}

Boundary find_change(History& history, Ends ends, Evidence& evidence) {
  const auto side_of = [&](const Point& point) {
    const Sight::Kind sight = evidence.look(point).kind;
    if (sight == Sight::unknown) return Side::skipped;
    return (sight == Sight::shown) == ends.is_fix ? Side::before : Side::after;
  };
  for (;;) {
    Boundary found = history.bisect(ends.older, ends.newer, side_of);
    const auto shown = std::ranges::find_if(
        found.before, [&](const Point& point) { return ends.is_fix && side_of(point) == Side::before; });
    const std::optional<Point> refuted =
        ends.is_fix ? evidence.refute(shown != found.before.end() ? *shown : ends.older, {found.after})
                    : evidence.refute(found.after, found.before);
    if (!refuted) return found;
    if (refuted == ends.good()) throw_good_end_is_bad();
    Point& bad_end = ends.is_fix ? ends.older : ends.newer;
    bad_end = *refuted;
  }
}

Point point_of(const Strings& names) {
  return join(names, " ");
}

Strings fewest_settings(Strings names, Evidence& evidence) {
  for (;;) {
    names = minimized(names, evidence);
    std::vector<Point> one_fewer;
    for (std::size_t index = 0; index < names.size(); ++index)
      one_fewer.push_back(point_of(part_of(names, index, names.size(), false)));
    const std::optional<Point> refuted = evidence.refute(point_of(names), one_fewer);
    if (!refuted) return names;
    if (refuted->empty()) throw_good_end_is_bad();
    names = split(*refuted, ' ');
  }
}

}  // namespace gamut
