// What a program's buffers hold, worked out without MPI. A cell is one element of a buffer.
#pragma once

#include <memory>
#include <optional>

#include "suites/lib/program/program.h"

namespace gamut::program {

// Gives each cell a value from its index and its rank. It is simple enough to print as a C expression.
struct Formula {
  enum Kind {
    counting,   // No two cells of a program are alike, unless their type is narrow.
    untouched,  // The value is negative, and marks what no call has written.
    small,      // The values have both signs and zeros, and their products do not overflow.
    staggered,  // Each cell is 0 up to some rank, which shows the order of a reduction.
    constant,
  };
  Kind kind = untouched;
  long first = 0;

  long long at(int rank, long cell) const;
  // The expression uses the variables `rank` and `i`.
  std::string in_c() const;
};

// Where one instance of a datatype has its data, in cells.
struct Layout {
  explicit Layout(const TypeTree& tree);

  std::vector<long> cells;
  long extent = 0;
  long low = 0;
  long high = 0;
};

// The cells that `count` instances of a datatype take.
struct Place {
  std::shared_ptr<const Layout> layout;
  long count = 0;
  long start = 0;

  long size() const { return count * static_cast<long>(layout->cells.size()); }
  long low() const { return count == 0 ? start : start + layout->low; }
  long high() const { return count == 0 ? start : start + (count - 1) * layout->extent + layout->high; }
  // Returns the cell of the data's element number `index`.
  long cell(long index) const;
  Place moved(long by) const { return {layout, count, start + by}; }
};

// Data that a rank has put into one of its buffers.
struct Source {
  Formula formula;
  int rank;
  Place place;
};

// Data that a call has to write. Several sources are combined in their order.
struct Arrival {
  int rank;
  Place place;
  std::vector<Source> sources;  // With none, the standard leaves the contents undefined.
  Combiner combiner = Combiner::sum;
};

// What a buffer has to hold on each rank.
struct Expectation {
  Formula before;
  std::vector<Arrival> arrivals{};
};

struct ExpectedCell {
  long long value;
  bool is_defined = true;
  bool has_arrived = false;
};

// `message` counts the buffers of an operation that has many messages. It is added to each value.
std::vector<ExpectedCell> expected_cells(const Expectation& expectation, Element element, long cells,
                                         int rank, int message = 0);

Bytes filled(const Formula& formula, Element element, long cells, int rank, int message);

struct WrongCells {
  long first;
  long count;
  std::string found;
  std::string expected;
};
std::optional<WrongCells> wrong_cells(const std::vector<ExpectedCell>& expected, Element element,
                                      const Bytes& found);

// This is the function of a program's own reduction.
void combine_instances(const Layout& layout, Element element, Combiner combiner, const void* in, void* in_out,
                       int instances);

}  // namespace gamut::program
