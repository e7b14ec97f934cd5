#include "suites/lib/program/contents.h"

#include <cstring>
#include <sstream>

namespace gamut::program {
namespace {

// Calls `action` with a value of the element's C type.
template <typename Action>
auto with_type_of(Element element, const Action& action) {
  switch (element) {
    case Element::int8:
      return action(std::int8_t{});
    case Element::int16:
      return action(std::int16_t{});
    case Element::int32:
      return action(std::int32_t{});
    case Element::uint32:
      return action(std::uint32_t{});
    case Element::uint64:
      return action(std::uint64_t{});
    case Element::real64:
      return action(double{});
    default:
      return action(std::int64_t{});
  }
}

long long as_stored(long long value, Element element) {
  return with_type_of(element,
                      [&](auto zero) { return static_cast<long long>(static_cast<decltype(zero)>(value)); });
}

long long combined(Combiner combiner, Element element, long long left, long long right) {
  const bool is_less = element == Element::uint64
                           ? static_cast<std::uint64_t>(left) < static_cast<std::uint64_t>(right)
                           : left < right;
  switch (combiner) {
    case Combiner::max:
      return is_less ? right : left;
    case Combiner::min:
      return is_less ? left : right;
    case Combiner::prod:
      return left * right;
    case Combiner::land:
      return static_cast<long long>(left != 0 && right != 0);
    case Combiner::lor:
      return static_cast<long long>(left != 0 || right != 0);
    case Combiner::lxor:
      return static_cast<long long>((left != 0) != (right != 0));
    case Combiner::band:
      return left & right;
    case Combiner::bor:
      return left | right;
    case Combiner::bxor:
      return left ^ right;
    case Combiner::replace:
      return right;
    case Combiner::noncommutative:
      return left != 0 ? left : right;
    default:
      return left + right;
  }
}

void apply(const Arrival& arrival, Element element, int message, std::vector<ExpectedCell>& cells) {
  const auto value_from = [&](const Source& source, long index) {
    return as_stored(source.formula.at(source.rank, source.place.cell(index)) + message, element);
  };
  const bool is_logical = arrival.combiner >= Combiner::land && arrival.combiner <= Combiner::lxor;
  for (long index = 0; index < arrival.place.size(); ++index) {
    ExpectedCell& cell = cells.at(arrival.place.cell(index));
    cell.is_defined = !arrival.sources.empty();
    if (!cell.is_defined) continue;
    cell.has_arrived = true;
    cell.value = value_from(arrival.sources.front(), index);
    for (std::size_t next = 1; next < arrival.sources.size(); ++next)
      cell.value = combined(arrival.combiner, element, cell.value, value_from(arrival.sources[next], index));
    // A lone operand of a logical operation may be copied, or be turned into 1.
    if (is_logical && arrival.sources.size() == 1 && cell.value != 0 && cell.value != 1)
      cell.is_defined = false;
  }
}

template <typename Number>
std::string spelled(Number number) {
  std::ostringstream text;
  text.precision(17);
  text << +number;
  return text.str();
}

}  // namespace

long long Formula::at(int rank, long cell) const {
  switch (kind) {
    case counting:
      return first + 10 * cell + rank;
    case untouched:
      return -1 - rank;
    case small:
      return (first + cell + cell / 5 * rank + rank) % 5 - 2;
    case staggered:
      return rank < cell % 5 ? 0 : first + 10 * cell + rank + 1;
    default:
      return first;
  }
}

std::string Formula::in_c() const {
  const std::string plus = first == 0 ? "" : std::to_string(first) + " + ";
  switch (kind) {
    case counting:
      return plus + "10 * i + rank";
    case untouched:
      return "-1 - rank";
    case small:
      return "(" + plus + "i + i / 5 * rank + rank) % 5 - 2";
    case staggered:
      return "rank < i % 5 ? 0 : " + plus + "10 * i + rank + 1";
    default:
      return std::to_string(first);
  }
}

Layout::Layout(const TypeTree& tree) {
  const TypeMap map = type_map(tree);
  for (const TypeMap::Entry entry : map.entries) cells.push_back(entry.displacement);
  extent = map.extent();
  low = map.true_lower_bound();
  high = map.true_upper_bound();
}

long Place::cell(long index) const {
  const auto in_instance = static_cast<long>(layout->cells.size());
  if (in_instance == 1) return start + index * layout->extent + layout->low;
  return start + index / in_instance * layout->extent + layout->cells[index % in_instance];
}

std::vector<ExpectedCell> expected_cells(const Expectation& expectation, Element element, long cells,
                                         int rank, int message) {
  std::vector<ExpectedCell> expected(cells);
  for (long cell = 0; cell < cells; ++cell)
    expected[cell].value = as_stored(expectation.before.at(rank, cell) + message, element);
  for (const Arrival& arrival : expectation.arrivals) {
    if (arrival.rank == rank) apply(arrival, element, message, expected);
  }
  return expected;
}

Bytes filled(const Formula& formula, Element element, long cells, int rank, int message) {
  Bytes bytes(cells * size_of(element));
  with_type_of(element, [&](auto value) {
    for (long cell = 0; cell < cells; ++cell) {
      value = static_cast<decltype(value)>(formula.at(rank, cell) + message);
      std::memcpy(&bytes[cell * sizeof value], &value, sizeof value);
    }
  });
  return bytes;
}

std::optional<WrongCells> wrong_cells(const std::vector<ExpectedCell>& expected, Element element,
                                      const Bytes& found) {
  std::optional<WrongCells> wrong;
  with_type_of(element, [&](auto value) {
    for (std::size_t cell = 0; cell < expected.size(); ++cell) {
      std::memcpy(&value, &found[cell * sizeof value], sizeof value);
      const auto right = static_cast<decltype(value)>(expected[cell].value);
      if (value == right || !expected[cell].is_defined) continue;
      if (!wrong) wrong = WrongCells{static_cast<long>(cell), 0, spelled(value), spelled(right)};
      ++wrong->count;
    }
  });
  return wrong;
}

void combine_instances(const Layout& layout, Element element, Combiner combiner, const void* in, void* in_out,
                       int instances) {
  with_type_of(element, [&](auto zero) {
    using Cell = decltype(zero);
    for (long instance = 0; instance < instances; ++instance) {
      for (const long cell : layout.cells) {
        const Cell left = static_cast<const Cell*>(in)[instance * layout.extent + cell];
        Cell& right = static_cast<Cell*>(in_out)[instance * layout.extent + cell];
        if (combiner == Combiner::user) right = static_cast<Cell>(left + right);
        if (combiner == Combiner::noncommutative && left != zero) right = left;
      }
    }
  });
}

}  // namespace gamut::program
