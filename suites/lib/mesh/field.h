#pragma once

#include <cmath>
#include <functional>
#include <memory>

#include "kernels/kernels.h"
#include "kernels/memory.h"
#include "suites/lib/mesh/transfers.h"

namespace gamut::amr {

struct Array {
  std::shared_ptr<double> data;
  std::int64_t doubles;

  Span span() const { return {reinterpret_cast<std::uint8_t*>(data.get()), doubles * sizeof(double)}; }
};

// Where fields and message buffers come from.
struct Storage {
  Memory memory;  // The kind of memory decides where kernels run.
  std::function<std::shared_ptr<double>(std::int64_t doubles)> allocate;

  static Storage of(Memory memory);
  Array array(std::int64_t doubles) const { return {allocate(std::max<std::int64_t>(doubles, 1)), doubles}; }
};

// Doubles that the host may read.
using HostView = std::shared_ptr<const double[]>;  // NOLINT(*-avoid-c-arrays)

// The cells of one rank's blocks, and of no others, with their ghost cells, in one allocation.
class Field {
 public:
  Field(Mesh mesh, int rank, int ranks, const Storage& storage);

  const Mesh& mesh() const { return mesh_; }
  int first_block() const { return first_; }
  int end_block() const { return first_ + count_; }
  const Array& array() const { return array_; }

  // The patch starts at the block's first interior cell.
  Patch patch(int block, int plane = kStatePlane) const;
  Patch patch(const Transfer& into) const;

  // These give the plane of the state on the host. patch() applies to that copy too.
  std::size_t state_size() const { return static_cast<std::size_t>(count_) * block_doubles_; }
  std::vector<double> state() const;
  HostView view() const;  // The view is valid until the field changes. Host memory is not copied.
  void set_state(const std::vector<double>& state);
  // Sets every value to NaN, which equals nothing, and then the blocks' own cells to what `value` gives.
  template <typename Value>
  void start_afresh(Value value);

 private:
  void set_block(int block, const std::vector<double>& values);
  Span state_span() const { return {array_.span().data, state_size() * sizeof(double)}; }

  Mesh mesh_;
  Memory memory_;
  int first_;
  int count_;
  Triple padded_;
  std::int64_t block_doubles_;
  Array array_;
};

// Calls `visit` with each cell's position in the box, and its index in the array.
template <typename Visit>
void for_each_cell(Triple size, const Patch& patch, Visit visit) {
  for (Triple cell{0, 0, 0}; cell[2] < size[2]; ++cell[2]) {
    for (cell[1] = 0; cell[1] < size[1]; ++cell[1]) {
      for (cell[0] = 0; cell[0] < size[0]; ++cell[0]) visit(cell, patch.at(cell));
    }
  }
}

template <typename Value>
void Field::start_afresh(Value value) {
  std::vector<double> values(block_doubles_, NAN);
  for (int block = first_block(); block < end_block(); ++block) {
    for_each_cell(mesh_.domain().cells(), patch(first_), [&](Triple cell, std::int64_t at) {
      for (int v = 0; v < kVariables; ++v) values[at + v] = value(block, cell, v);
    });
    set_block(block, values);
  }
}

}  // namespace gamut::amr
