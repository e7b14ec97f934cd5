// The collectives that reduce, and MPI_Reduce_local.
#include <numeric>

#include "kernels/gpu.h"
#include "suites/collectives/collectives.h"
#include "suites/lib/mpi/datatype.h"
#include "suites/lib/mpi/operations.h"

namespace gamut {
namespace {

enum class ReductionShape { reduce, allreduce, scatter_block, scatter, scan, exscan };

struct Reducer {
  Reduction model;
  MPI_Datatype type;
  MPI_Op op;
  std::function<void()> after_call{};
};

// Operands that may be on the device are copied to the host first, because the standard does not say who does
// that.
template <typename Element, bool kMayBeOnDevice>
void apply_user_operation(void* in, void* in_out, int* count, MPI_Datatype* /*type*/) {
  // The leading hole may lie outside the buffer.
  constexpr std::size_t kLead = std::is_same_v<Element, Affine> ? offsetof(Affine, factor) : 0;
  const std::size_t size = *count * sizeof(Element) - kLead;
  if (*count == 0) return;
  const auto copy = [&](void* to, const void* from) {
    auto* start = static_cast<std::uint8_t*>(to) + kLead;
    const auto* source = static_cast<const std::uint8_t*>(from) + kLead;
    if constexpr (kMayBeOnDevice) {
      gpu().copy(start, source, size);
    } else {
      std::memcpy(start, source, size);
    }
  };
  std::vector<Element> left(*count);
  std::vector<Element> right(*count);
  copy(left.data(), in);
  copy(right.data(), in_out);
  for (int i = 0; i < *count; ++i) right[i] = user_operation(left[i], right[i]);
  copy(in_out, right.data());
}

// The operation is either commutative on a predefined type, or non-commutative on a type with holes.
class UserReducer {
 public:
  UserReducer(bool commutes, MemoryPair memory) : commutes_(commutes) {
    const bool on_device = lives_on_device(memory.from) || lives_on_device(memory.to);
    MPI_User_function* on_residues =
        on_device ? apply_user_operation<Residue, true> : apply_user_operation<Residue, false>;
    MPI_User_function* on_maps =
        on_device ? apply_user_operation<Affine, true> : apply_user_operation<Affine, false>;
    REQUIRE_MPI(MPI_Op_create(commutes ? on_residues : on_maps, commutes, op_.out()));
  }

  Reducer reducer() const {
    return {{commutes_ ? Scalar::residue : Scalar::affine, Operation::user},
            commutes_ ? MPI_UINT32_T : affine_.get(),
            op_.get()};
  }

 private:
  bool commutes_;
  Owned<MPI_Op> op_{MPI_Op_free};
  Datatype affine_ = make_datatype(types::resized(
      types::listed(Constructor::hindexed, {{1, offsetof(Affine, factor)}, {1, offsetof(Affine, term)}},
                    types::basic(4)),
      0, sizeof(Affine)));
};

// One call of a case.
struct ReductionStep {
  Case& c;
  ReductionShape shape;
  const Variant& variant;
  const Group& group;
  const Reducer& reducer;
  std::size_t number;
  int root;

  bool scatters() const { return shape == ReductionShape::scatter || shape == ReductionShape::scatter_block; }
  bool is_in_place() const {
    return variant.in_place && (shape != ReductionShape::reduce || c.rank() == root);
  }

  // Returns the length of each rank's operand. For a scatter it is rounded so that both groups divide it.
  std::size_t length() const {
    const std::size_t count = variant.counts[number];
    const std::size_t unit = scatters() ? std::lcm(group.own.size(), group.peers.size()) : 1;
    return (count + unit - 1) / unit * unit;
  }

  // Returns each rank's share of the result. MPI_Reduce_scatter's shares are uneven, and one is empty.
  std::vector<std::size_t> shares() const {
    std::vector<std::size_t> all(group.own.size(), length() / group.own.size());
    if (shape == ReductionShape::scatter && all.size() > 1)
      all[number % all.size()] += std::exchange(all[(number + 1) % all.size()], 0);
    return all;
  }

  // Returns the last rank whose operand is part of this rank's result, as an index into `ranks`.
  int last_in_result(const std::vector<int>& ranks) const {
    if (shape == ReductionShape::scan) return group.index;
    if (shape == ReductionShape::exscan) return std::max(group.index - 1, 0);
    return static_cast<int>(ranks.size()) - 1;
  }

  Contributions contributions(const std::vector<int>& ranks, int operand, int start) const {
    return reducer.model.contributions(
        static_cast<int>(ranks.size()), length(),
        c.pattern(ranks[0], (static_cast<int>(number) * 8 + root + 1) * 2 + start), operand,
        last_in_result(ranks));
  }

  // Returns nothing if this rank gets no result.
  std::optional<Bytes> result(Contributions& own, int start) const {
    if (shape == ReductionShape::exscan && group.index == 0) return std::nullopt;
    if (shape == ReductionShape::reduce && c.rank() != root) return std::nullopt;
    Bytes whole = group.is_inter() ? std::move(contributions(group.peers, 0, start).prefixes.back())
                                   : std::move(own.prefixes[last_in_result(group.own)]);
    if (!scatters()) return whole;
    const std::vector<std::size_t> all = shares();
    return reducer.model.slice(whole, std::accumulate(all.begin(), all.begin() + group.index, std::size_t{0}),
                               all[group.index]);
  }

  void load(Mirror& out, Mirror& in, int start) const {
    const Reduction& model = reducer.model;
    Contributions own = contributions(group.own, group.index, start);
    const std::optional<Bytes> expected = result(own, start);
    const Runs whole = model.runs(length());
    const Runs share = scatters() ? model.runs(shares()[group.index]) : whole;
    Image sent = model.image(length(), c.background());
    Image received = model.image(length(), c.background());
    Image& with_operand = is_in_place() ? received : sent;
    with_operand.holds(whole, own.operands[group.index]);
    const bool may_be_overwritten = is_in_place() ? scatters() : shape == ReductionShape::exscan;
    if (may_be_overwritten) received.is_undefined(whole);
    if (expected && is_in_place()) {
      received.becomes(share, *expected);
    } else if (expected) {
      received.receives(share, *expected);
    }
    out.load(std::move(sent));
    in.load(std::move(received));
  }

  void run(MemoryPair memory, const Procedure& procedure, Form form) const {
    if (variant.strided && variant.counts[number] > kMostWithHoles) return;
    Mirror out(c, memory.from, length() * reducer.model.extent());
    Mirror in(c, memory.to, length() * reducer.model.extent());
    const Collective call{procedure,
                          form,
                          group.comm(),
                          [&](int start) { load(out, in, start); },
                          [&] { expect_as_imaged(c, out, in, length(), root); },
                          reducer.after_call};
    c.testing(datatype_name(reducer.type), length(), operation_name(reducer.op));
    void* operand = is_in_place() ? MPI_IN_PLACE : out.data();
    if (shape == ReductionShape::reduce) {
      if (variant.nulls_ignored && !group.is_peer(root)) operand = nullptr;
      void* outcome = variant.nulls_ignored && c.rank() != root ? nullptr : in.data();
      return call(operand, outcome, Count(length()), reducer.type, reducer.op, group.root_argument(root));
    }
    if (shape != ReductionShape::scatter)
      return call(operand, in.data(), Count(scatters() ? shares()[0] : length()), reducer.type, reducer.op);
    Counts counts;
    for (const std::size_t share : shares()) counts.add(share);
    call(operand, in.data(), counts, reducer.type, reducer.op);
  }
};

// The reducers take turns from step to step.
void reduce(Case& c, MemoryPair memory, const Procedure& call, Form form, ReductionShape shape,
            const Variant& variant, const std::vector<Reducer>& reducers) {
  const Group group(c, variant.topology);
  for (std::size_t number = 0; number < variant.counts.size(); ++number) {
    for (const int root : shape == ReductionShape::reduce ? variant.roots(number) : std::vector{-1})
      ReductionStep{c, shape, variant, group, reducers[number % reducers.size()], number, root}.run(
          memory, call, form);
  }
}

// Each call has an operation of its own, which is freed while the request still needs it.
void reduce_with_freed_op(Case& c, MemoryPair memory, const Procedure& call, Form form, ReductionShape shape,
                          const Variant& variant) {
  const Group group(c, variant.topology);
  for (std::size_t number = 0; number < variant.counts.size(); ++number) {
    std::optional<UserReducer> user(std::in_place, /*commutes=*/true, memory);
    Reducer reducer = user->reducer();
    reducer.after_call = [&] { user.reset(); };
    ReductionStep{c, shape, variant, group, reducer, number, -1}.run(memory, call, form);
  }
}

void reduce_locally(Case& c, MemoryPair memory, const Procedure& call, const Reducer& reducer) {
  for (const std::size_t count : kVectorLengths) {
    const Contributions all =
        reducer.model.contributions(2, count, c.pattern(c.rank(), static_cast<int>(count)));
    const Runs runs = reducer.model.runs(count);
    Image left = reducer.model.image(count, c.background());
    Image right = reducer.model.image(count, c.background());
    left.holds(runs, all.operands[0]);
    right.holds(runs, all.operands[1]);
    right.becomes(runs, all.prefixes[1]);
    const Mirror out(c, memory.from, left);
    const Mirror in(c, memory.to, right);
    c.testing(datatype_name(reducer.type), count, operation_name(reducer.op));
    call(out.data(), in.data(), Count(count), reducer.type, reducer.op);
    expect_as_imaged(c, out, in, count, -1);
  }
}

std::vector<Reducer> sums() {
  return {{{Scalar::int32, Operation::sum}, MPI_INT, MPI_SUM},
          {{Scalar::real, Operation::sum}, MPI_FLOAT, MPI_SUM}};
}

// A reduction on a layout with holes needs a user-defined operation.
std::vector<Variant> reduction_variants(Form form, ReductionShape shape) {
  const bool is_smoke = form == Form::blocking
                            ? shape == ReductionShape::reduce || shape == ReductionShape::allreduce
                            : form == Form::nonblocking && shape == ReductionShape::allreduce;
  std::vector<Variant> all = dense_variants(form, /*has_in_place=*/true,
                                            shape != ReductionShape::scan && shape != ReductionShape::exscan,
                                            is_smoke ? Level::smoke : Level::standard);
  for (Variant& variant : all) {
    if (variant.strided) variant.name = "noncommutative";
  }
  all.push_back({"user_op", narrowly()});
  all.push_back({"noncommutative_in_place", alike(narrowly()), Ranks{4}, Topology::none, true, true});
  if (shape == ReductionShape::reduce) add_null_variants(all);
  if (shape == ReductionShape::allreduce) add_freeing_variant(all, "user_op/freed", form);
  return all;
}

void define_shapes(Catalog& catalog) {
  struct Row {
    const char* stem;
    Sections sections;
    ReductionShape shape;
  };
  for (const Row& row : {
           Row{"Reduce", {"6.9.1", "6.12.7", "6.13.7"}, ReductionShape::reduce},
           Row{"Allreduce", {"6.9.6", "6.12.8", "6.13.8"}, ReductionShape::allreduce},
           Row{"Reduce_scatter_block", {"6.10.1", "6.12.9", "6.13.9"}, ReductionShape::scatter_block},
           Row{"Reduce_scatter", {"6.10.2", "6.12.10", "6.13.10"}, ReductionShape::scatter},
           Row{"Scan", {"6.11.1", "6.12.11", "6.13.11"}, ReductionShape::scan},
           Row{"Exscan", {"6.11.2", "6.12.12", "6.13.12"}, ReductionShape::exscan},
       }) {
    const auto driver = [shape = row.shape](Case& c, MemoryPair memory, const Procedure& call, Form form,
                                            const Variant& variant) {
      if (variant.frees_handles) return reduce_with_freed_op(c, memory, call, form, shape, variant);
      if (!variant.strided && variant.name != "user_op")
        return reduce(c, memory, call, form, shape, variant, sums());
      const UserReducer user(!variant.strided, memory);
      reduce(c, memory, call, form, shape, variant, {user.reducer()});
    };
    add_collective(
        catalog, row.stem, row.sections, [&](Form form) { return reduction_variants(form, row.shape); },
        driver);
  }
}

void define_local(Catalog& catalog) {
  for (const std::string call : {"MPI_Reduce_local", "MPI_Reduce_local_c"}) {
    catalog.add({family_name("collectives", call), Ranks{1}, {"6.9.7", {call}}},
                call.back() == 'c' ? host_and_device() : broadly(), [call](Case& c, MemoryPair memory) {
                  for (const Reducer& reducer : sums()) reduce_locally(c, memory, Procedure(call), reducer);
                });
  }
  catalog.add({"collectives/reduce_local/noncommutative", Ranks{1}, {"6.9.7", {"MPI_Reduce_local"}}},
              narrowly(), [](Case& c, MemoryPair memory) {
                reduce_locally(c, memory, Procedure("MPI_Reduce_local"),
                               UserReducer(false, memory).reducer());
              });
}

void define_operations(Catalog& catalog) {
  Variant lengths{"", {}, Ranks{2}};
  lengths.counts.assign(kVectorLengths.begin(), kVectorLengths.end());
  for (const PredefinedReduction& predefined : predefined_reductions()) {
    const Reducer reducer{predefined.model(), predefined.type, predefined.op};
    const auto add = [&](const std::string& call, Level level, Form form,
                         std::optional<ReductionShape> shape) {
      catalog.add(
          {family_name("collectives", call, predefined.name), Ranks{shape ? 2 : 1}, predefined.subject(call)},
          host_and_device(level), [=](Case& c, MemoryPair memory) {
            if (predefined.is_missing(c)) return;
            if (shape) {
              reduce(c, memory, Procedure(call), form, *shape, lengths, {reducer});
            } else {
              reduce_locally(c, memory, Procedure(call), reducer);
            }
          });
    };
    add("MPI_Allreduce", Level::standard, Form::blocking, ReductionShape::allreduce);
    add("MPI_Reduce", Level::full, Form::blocking, ReductionShape::reduce);
    add("MPI_Reduce_local", Level::full, Form::blocking, std::nullopt);
  }
}

}  // namespace

void define_reduction_cases(Catalog& catalog) {
  define_shapes(catalog);
  define_local(catalog);
  define_operations(catalog);
}

}  // namespace gamut
