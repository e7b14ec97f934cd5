#include <algorithm>

#include "kernels/cell_kernels.h"
#include "suites/kokkos/kokkos.h"
#include "suites/lib/mpi/datatype.h"

namespace gamut {
namespace {

using views::Box;
using views::Elements;
using views::Extents;
using views::View;

// The sizes lie on both sides of the eager limits, and of the 40,000 bytes from which some Kokkos releases
// allocate in another way.
constexpr std::array<Extents, 6> kSizes{
    {{1, 1, 1}, {7, 5, 3}, {17, 16, 15}, {19, 18, 15}, {40, 33, 29}, {64, 65, 66}}};
constexpr Extents kField{40, 36, 32};
constexpr int kHalo = 4;

int count_of(Extents extents) {
  return extents[0] * extents[1] * extents[2];
}

std::string spelled(Extents numbers) {
  return "(" + std::to_string(numbers[0]) + ", " + std::to_string(numbers[1]) + ", " +
         std::to_string(numbers[2]) + ")";
}

// The values of a View, with the first index running fastest.
struct Contents {
  Contents(Extents size, const Pattern& pattern) : extents(size), values(count_of(size)) {
    for (std::size_t index = 0; index < values.size(); ++index)
      values[index] = static_cast<double>(pattern.word(index) >> 11);
  }

  std::size_t index_of(Extents first, Triple offset) const {
    return first[0] + offset[0] + extents[0] * (first[1] + offset[1] + extents[1] * (first[2] + offset[2]));
  }
  void take(const Contents& source, const Box& box, Extents to) {
    const Triple size{box.size[0], box.size[1], box.size[2]};
    for (int index = 0; index < size.product(); ++index)
      values[index_of(to, size.position(index))] =
          source.values[source.index_of(box.first, size.position(index))];
  }

  Extents extents;
  std::vector<double> values;
};

void fill(View& view, const Contents& contents) {
  view.write(contents.values);
  view.fence();
}

void expect_contents(const View& view, const Contents& expected, const std::string& when) {
  const std::vector<double> found = view.read();
  int wrong = 0;
  int first = 0;
  for (int index = static_cast<int>(found.size()) - 1; index >= 0; --index) {
    if (found[index] == expected.values.at(index)) continue;
    ++wrong;
    first = index;
  }
  const Triple at = Triple{expected.extents[0], expected.extents[1], expected.extents[2]}.position(first);
  if (wrong != 0) {
    ADD_WRONG_DATA() << when << ": " << wrong << " elements of a View of " << spelled(expected.extents)
                     << " are wrong, first at " << spelled({at[0], at[1], at[2]});
  }
}

// Sends all of `view` from one rank to the other. The receiver's View holds other values beforehand.
void pass_on(Case& c, View& view, int sender, const Contents& sent) {
  const Elements all = view.whole();
  if (c.rank() == sender) {
    REQUIRE_MPI(MPI_Send(all.data, all.count(), MPI_DOUBLE, 1 - sender, 0, c.comm()));
  } else {
    fill(view, Contents(sent.extents, c.background()));
    REQUIRE_MPI(MPI_Recv(all.data, all.count(), MPI_DOUBLE, sender, 0, c.comm(), MPI_STATUS_IGNORE));
  }
  expect_contents(view, sent, c.rank() == sender ? "after sending" : "after receiving");
  c.progress();
}

// The slowest axis is outermost, so that what is contiguous in the View is contiguous in the type.
Datatype type_of(const Elements& elements, views::Layout layout) {
  std::vector<Datatype> nested;
  for (int depth = 0; depth < 3; ++depth) {
    const int axis = layout == views::Layout::left ? depth : 2 - depth;
    MPI_Datatype inner = nested.empty() ? MPI_DOUBLE : nested.back().get();
    REQUIRE_MPI(MPI_Type_create_hvector(elements.extents[axis], 1,
                                        elements.strides[axis] * MPI_Aint{sizeof(double)}, inner,
                                        nested.emplace_back(MPI_Type_free).out()));
  }
  REQUIRE_MPI(MPI_Type_commit(nested.back().out()));
  return std::move(nested.back());
}

Box slab(int axis, int first) {
  Box box{{0, 0, 0}, kField};
  box.first[axis] = first;
  box.size[axis] = kHalo;
  return box;
}

// A periodic halo exchange between two ranks, one axis after the other, which carries edges and corners
// along.
template <typename Swap>
void exchange_halos(Case& c, const ViewSetting& setting, Swap swap) {
  std::array fields{Contents(kField, c.pattern(0, 0)), Contents(kField, c.pattern(1, 0))};
  const std::unique_ptr<View> field = setting.kokkos.make(setting.to, setting.layout, kField);
  fill(*field, fields.at(c.rank()));
  for (int axis = 0; axis < 3; ++axis) {
    for (const bool upwards : {true, false}) {
      const Box inner = slab(axis, upwards ? kField[axis] - 2 * kHalo : kHalo);
      const Box halo = slab(axis, upwards ? 0 : kField[axis] - kHalo);
      swap(*field, inner, halo);
      for (const int rank : {0, 1}) fields.at(rank).take(fields.at(1 - rank), inner, halo.first);
    }
    expect_contents(*field, fields.at(c.rank()), "after the faces of axis " + std::to_string(axis));
  }
}

void swap_contiguous(Case& c, const Elements& out, const Elements& in) {
  const int peer = 1 - c.rank();
  REQUIRE_MPI(MPI_Sendrecv(out.data, out.count(), MPI_DOUBLE, peer, 0, in.data, in.count(), MPI_DOUBLE, peer,
                           0, c.comm(), MPI_STATUS_IGNORE));
}

}  // namespace

void views_pingpong(Case& c, const ViewSetting& setting) {
  int message = 0;
  for (const Extents extents : kSizes) {
    const std::unique_ptr<View> out = setting.kokkos.make(setting.from, setting.layout, extents);
    const std::unique_ptr<View> in = setting.kokkos.make(setting.to, setting.layout, extents);
    for (const int sender : {0, 1}) {
      const Contents sent(extents, c.pattern(sender, message++));
      if (c.rank() == sender) fill(*out, sent);
      pass_on(c, c.rank() == sender ? *out : *in, sender, sent);
    }
  }
}

void views_reallocated(Case& c, const ViewSetting& setting) {
  const std::unique_ptr<View> view = setting.kokkos.make(setting.to, setting.layout, kSizes[0]);
  int message = 0;
  for (const int size : {4, 2, 3, 4, 1, 5, 4}) {
    view->realloc(kSizes.at(size));
    const Contents sent(kSizes.at(size), c.pattern(0, message++));
    if (c.rank() == 0) fill(*view, sent);
    pass_on(c, *view, 0, sent);
  }
}

// What a resize has kept is sent without being written again.
void views_resized(Case& c, const ViewSetting& setting) {
  const std::unique_ptr<View> view = setting.kokkos.make(setting.to, setting.layout, kSizes[1]);
  int message = 0;
  for (const int size : {2, 4, 3, 5, 1}) {
    const Contents before(view->whole().extents, c.pattern(0, message++));
    fill(*view, before);
    view->resize(kSizes.at(size));
    view->fence();
    Contents after(kSizes.at(size), c.background());
    std::fill(after.values.begin(), after.values.end(), 0);
    Box kept{{0, 0, 0}, {}};
    for (int axis = 0; axis < 3; ++axis)
      kept.size[axis] = std::min(before.extents[axis], after.extents[axis]);
    after.take(before, kept, kept.first);
    pass_on(c, *view, 0, after);
  }
}

// Each View is handed to MPI as soon as its own instance has finished, while the other's may still be at
// work.
void views_on_instances(Case& c, const ViewSetting& setting) {
  int round = 0;
  for (const Extents extents : {kSizes[2], kSizes[4]}) {
    const auto pair = setting.kokkos.make_on_instances(setting.to, extents);
    const std::array sent{Contents(extents, c.pattern(0, 2 * round)),
                          Contents(extents, c.pattern(0, 2 * round + 1))};
    ++round;
    for (const int i : {0, 1})
      pair.at(i)->write((c.rank() == 0 ? sent.at(i) : Contents(extents, c.background())).values);
    std::array<MPI_Request, 2> requests{};
    for (const int i : {0, 1}) {
      pair.at(i)->fence();
      const Elements all = pair.at(i)->whole();
      if (c.rank() == 0) {
        REQUIRE_MPI(MPI_Isend(all.data, all.count(), MPI_DOUBLE, 1, i, c.comm(), &requests.at(i)));
      } else {
        REQUIRE_MPI(MPI_Irecv(all.data, all.count(), MPI_DOUBLE, 0, i, c.comm(), &requests.at(i)));
      }
    }
    for (const int i : {0, 1}) {
      REQUIRE_MPI(MPI_Wait(&requests.at(i), MPI_STATUS_IGNORE));
      expect_contents(*pair.at(i), sent.at(i), "on instance " + std::to_string(i));
    }
  }
}

void faces_in_place(Case& c, const ViewSetting& setting) {
  exchange_halos(c, setting, [&](View& field, const Box& inner, const Box& halo) {
    const Elements out = field.subview(inner);
    const Elements in = field.subview(halo);
    if (out.is_contiguous) return swap_contiguous(c, out, in);
    const Datatype type = type_of(out, setting.layout);
    const int peer = 1 - c.rank();
    REQUIRE_MPI(MPI_Sendrecv(out.data, 1, type.get(), peer, 0, in.data, 1, type.get(), peer, 0, c.comm(),
                             MPI_STATUS_IGNORE));
  });
}

void faces_packed(Case& c, const ViewSetting& setting) {
  exchange_halos(c, setting, [&](View& field, const Box& inner, const Box& halo) {
    const std::unique_ptr<View> out = setting.kokkos.make(setting.to, setting.layout, inner.size);
    const std::unique_ptr<View> in = setting.kokkos.make(setting.to, setting.layout, halo.size);
    field.pack(inner, *out);
    field.fence();
    swap_contiguous(c, out->whole(), in->whole());
    field.unpack(*in, halo);
    field.fence();
  });
}

}  // namespace gamut
