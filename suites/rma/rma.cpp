// One-sided communication. In a case named a_to_b, the origin's buffers are of kind a and the window of kind
// b, whichever way the data goes.
#include <algorithm>
#include <numeric>

#include "suites/lib/mpi/datatype.h"
#include "suites/lib/mpi/operations.h"
#include "suites/lib/mpi/procedure.h"
#include "suites/rma/window.h"

namespace gamut {
namespace {

enum class Kind { put, get, accumulate, get_accumulate, fetch_and_op, compare_and_swap };

struct Access {
  std::string call;
  const char* section;
  Kind kind;
  bool has_request = false;

  bool is_single() const { return kind == Kind::fetch_and_op || kind == Kind::compare_and_swap; }
  bool fetches() const { return kind != Kind::put && kind != Kind::accumulate; }
};

// All that a case chooses.
struct Scenario {
  Access access;
  Sync sync;
  Flavour flavour = Flavour::create;
  std::string window_call = "MPI_Win_create";
  bool strided = false;    // The data is strided in the window.
  std::size_t excess = 0;  // The window is this much larger than a multiple of 64 bytes.
  PredefinedReduction reduction{"", MPI_SUM, MPI_INT, Operation::sum, Scalar::int32};
  std::vector<std::size_t> counts{1, 0, 7, 300, 9001, 70001};
};

constexpr std::size_t kStart = 16;  // The data starts at this offset in the window.

// One access by each of two ranks, to the other's window.
class Step {
 public:
  Step(Case& c, Memory memory, const Scenario& scenario, Window& window, int number)
      : c_(c),
        scenario_(scenario),
        window_(window),
        number_(number),
        count_(scenario.access.is_single() ? 1 : scenario.counts.at(number)),
        out_(c, memory, count_ * model_.extent()),
        in_(c, memory, count_ * model_.extent()),
        compared_(c, memory, model_.extent()) {}

  void run() {
    load();
    const Kind kind = scenario_.access.kind;
    const bool has_operation = kind != Kind::put && kind != Kind::get && kind != Kind::compare_and_swap;
    c_.testing(datatype_name(scenario_.reduction.type), count_,
               has_operation ? operation_name(scenario_.reduction.op) : "");
    window_.open(peer_, peer_);
    MPI_Request request = MPI_REQUEST_NULL;
    if (scenario_.access.has_request) {
      call(&request);
    } else {
      call();
    }
    if (scenario_.access.has_request) {
      REQUIRE_MPI(MPI_Wait(&request, MPI_STATUS_IGNORE));
      check_origin();
      out_.load(model_.image(count_, c_.background()));  // The origin's buffer may be reused from now on.
    }
    window_.close(peer_);
    check_origin();
    if (const auto wrong = window_.mismatch())
      ADD_WRONG_DATA() << *wrong << ", in the window, with the count " << count_;
    c_.progress();
  }

 private:
  // The first operand is what that rank's window holds, and the second what its peer brings.
  Contributions contributions(int owner) const {
    return model_.contributions(2, count_, c_.pattern(owner, number_));
  }
  bool comparison_holds() const { return number_ % 2 == 0; }

  Bytes outcome(const Contributions& all) const {
    const Kind kind = scenario_.access.kind;
    MPI_Op op = scenario_.reduction.op;
    if (kind == Kind::compare_and_swap) return all.operands[comparison_holds() ? 1 : 0];
    if (kind == Kind::get || op == MPI_NO_OP) return all.operands[0];
    return kind == Kind::put || op == MPI_REPLACE ? all.operands[1] : all.prefixes[1];
  }

  void load() {
    const Contributions own = contributions(c_.rank());
    const Contributions remote = contributions(peer_);
    const std::size_t spacing = model_.extent() * (scenario_.strided ? 2 : 1);
    const Runs places = repeated(model_.runs(1), count_, spacing, kStart);
    const std::size_t elements = (kStart + count_ * spacing + model_.extent() - 1) / model_.extent();
    Image exposed = model_.image(elements, c_.background());
    exposed.holds(places, own.operands[0]);
    exposed.becomes(places, outcome(own));
    window_.load(exposed);

    Image sent = model_.image(count_, c_.background());
    Image fetched = model_.image(count_, c_.background());
    Image compared = model_.image(1, c_.background());
    sent.holds(model_.runs(count_), remote.operands[1]);
    if (scenario_.access.fetches()) fetched.receives(model_.runs(count_), remote.operands[0]);
    if (scenario_.access.kind == Kind::compare_and_swap) {
      Bytes value = remote.operands[0];
      if (!comparison_holds()) value.back() ^= 0x40;
      compared.holds(model_.runs(1), value);
    }
    out_.load(sent);
    in_.load(fetched);
    compared_.load(compared);
  }

  template <typename... Request>
  void call(Request... request) const {
    const Procedure call(scenario_.access.call);
    const Count count(count_);
    const MPI_Aint at = window_.displacement(peer_, kStart);
    MPI_Datatype type = scenario_.reduction.type;
    MPI_Op op = scenario_.reduction.op;
    MPI_Win window = window_.get();
    const Datatype spaced = make_datatype(types::resized(types::basic(4), 0, 8));
    MPI_Datatype there = scenario_.strided ? spaced.get() : type;
    switch (scenario_.access.kind) {
      case Kind::put:
        return call(out_.data(), count, type, peer_, at, count, there, window, request...);
      case Kind::get:
        return call(in_.data(), count, type, peer_, at, count, there, window, request...);
      case Kind::accumulate:
        return call(out_.data(), count, type, peer_, at, count, there, op, window, request...);
      case Kind::get_accumulate:
        return call(out_.data(), count, type, in_.data(), count, type, peer_, at, count, there, op, window,
                    request...);
      case Kind::fetch_and_op:
        return call(out_.data(), in_.data(), type, peer_, at, op, window);
      case Kind::compare_and_swap:
        return call(out_.data(), compared_.data(), in_.data(), type, peer_, at, window);
    }
  }

  void check_origin() const {
    EXPECT_AS_IMAGED(in_) << ", in what was fetched, with the count " << count_;
    EXPECT_AS_IMAGED(out_) << ", in the origin buffer, with the count " << count_;
  }

  Case& c_;
  const Scenario& scenario_;
  const Reduction model_ = scenario_.reduction.model();
  Window& window_;
  const int peer_ = 1 - c_.rank();
  const int number_;
  const std::size_t count_;
  Mirror out_;
  Mirror in_;
  Mirror compared_;
};

void add(Catalog& catalog, const std::string& variant, const Scenario& scenario, const Reach& reach,
         const Subject& subject) {
  catalog.add(
      {family_name("rma", scenario.access.call, variant), Ranks{2}, subject}, reach,
      [scenario](Case& c, MemoryPair memory) {
        if (scenario.reduction.is_missing(c) || (scenario.flavour == Flavour::shared && !shares_memory(c)))
          return;
        const std::size_t most = *std::max_element(scenario.counts.begin(), scenario.counts.end());
        Window window(
            c, scenario.flavour, scenario.window_call, scenario.sync, memory.to,
            (kStart + 2 * most * scenario.reduction.model().extent()) / 64 * 64 + 64 + scenario.excess);
        for (std::size_t number = 0; number < scenario.counts.size(); ++number)
          Step(c, memory.from, scenario, window, static_cast<int>(number)).run();
        window.detach();
      });
}

// The MPI chooses the memory of the windows that it allocates.
Reach into_host() {
  Reach reach;
  for (const Memory kind : kAllMemory)
    reach.push_back({{kind, Memory::host},
                     kind == Memory::host || kind == Memory::device ? Level::standard : Level::full});
  return reach;
}

constexpr std::array<std::pair<const char*, Sync>, 4> kSyncs{
    {{"fence", Sync::fence}, {"pscw", Sync::pscw}, {"lock", Sync::lock}, {"flush", Sync::flush}}};

void define_windows_and_epochs(Catalog& catalog, const Scenario& usual) {
  struct Row {
    const char* name;
    Flavour flavour;
    const char* call;
  };
  const Access& access = usual.access;
  for (const Row& row : {Row{"create", Flavour::create, "MPI_Win_create"},
                         Row{"allocate", Flavour::allocate, "MPI_Win_allocate"},
                         Row{"shared", Flavour::shared, "MPI_Win_allocate_shared"},
                         Row{"dynamic", Flavour::dynamic, "MPI_Win_attach"}}) {
    const bool is_users = row.flavour == Flavour::create || row.flavour == Flavour::dynamic;
    for (const auto& [name, sync] : kSyncs) {
      if (access.has_request && (sync == Sync::fence || sync == Sync::pscw)) continue;
      const bool is_plain = row.flavour == Flavour::create && sync == usual.sync;
      const bool is_smoke = access.call == "MPI_Put" || access.call == "MPI_Get";
      Reach reach = is_users ? narrowly() : into_host();
      if (is_plain) reach = broadly(is_smoke ? Level::smoke : Level::standard);
      Subject subject{access.section, {access.call}, {row.call}};
      if (row.flavour == Flavour::dynamic) subject.other_calls.emplace_back("MPI_Win_detach");
      add(catalog, row.name + ("_" + std::string(name)), {access, sync, row.flavour, row.call}, reach,
          subject);
    }
    if (access.call != "MPI_Put" || row.flavour == Flavour::dynamic) continue;
    const Reach reach = is_users ? host_and_device() : over(like_pairs_of({Memory::host}));
    add(catalog, row.name + std::string("_odd_size"), {access, usual.sync, row.flavour, row.call, false, 4},
        reach, {"12.2", {row.call}});
    const std::string large = row.call + std::string("_c");
    add(catalog, row.name + std::string("_c"), {access, usual.sync, row.flavour, large}, reach,
        {"12.2", {large}});
  }
}

void define_variants(Catalog& catalog, const Scenario& usual) {
  const Access& access = usual.access;
  const Subject subject{access.section, {access.call}};
  if (!access.is_single()) {
    Scenario strided = usual;
    strided.strided = true;
    strided.counts = {1, 7, 3001};
    add(catalog, "strided", strided, narrowly(), subject);
    Scenario large = usual;
    large.access.call += "_c";
    add(catalog, "", large, host_and_device(), {access.section, {large.access.call}});
  }
  if (access.kind == Kind::put || access.kind == Kind::get || access.kind == Kind::compare_and_swap) return;
  Scenario other = usual;
  other.reduction.op = MPI_REPLACE;
  add(catalog, "replace", other, narrowly(), subject);
  other.reduction.op = MPI_NO_OP;
  if (access.fetches()) add(catalog, "no_op", other, narrowly(), subject);
  if (access.has_request || access.kind == Kind::get_accumulate) return;
  other.counts.assign(kVectorLengths.begin(), kVectorLengths.end());
  for (const PredefinedReduction& reduction : predefined_reductions()) {
    other.reduction = reduction;
    // The usual types are those that networks handle in hardware, and those that have padding.
    const bool is_usual = reduction.type == MPI_INT64_T || reduction.type == MPI_UINT32_T ||
                          reduction.type == MPI_DOUBLE || reduction.type == MPI_INT8_T ||
                          reduction.type == MPI_DOUBLE_INT;
    add(catalog, reduction.name, other,
        {{{Memory::host, Memory::host}, is_usual ? Level::standard : Level::full}},
        reduction.subject(access.call));
  }
}

template <typename T>
Bytes bytes_of_values(const std::vector<T>& values) {
  const auto* start = reinterpret_cast<const std::uint8_t*>(values.data());
  return {start, start + values.size() * sizeof(T)};
}

// All ranks draw tickets from one counter at once. None may be lost or given twice, and each rank's come in
// order.
void contended(Case& c, MemoryPair memory) {
  constexpr int kTickets = 50;
  const Runs counter{{0, sizeof(long)}};
  const auto holding = [&](long value) {
    Image image(sizeof value, c.background());
    image.holds(counter, bytes_of_values<long>({value}));
    return image;
  };
  Window window(c, Flavour::create, "MPI_Win_create", Sync::flush, memory.to, sizeof(long));
  Image exposed = holding(0);
  if (c.rank() == 0)
    exposed.becomes(counter, bytes_of_values<long>({static_cast<long>(kTickets) * c.size()}));
  window.load(exposed);
  const Mirror one(c, memory.from, holding(1));
  const Mirror drawn(c, memory.from, Image(kTickets * sizeof(long), c.background()));
  window.open(0, 0);
  for (int i = 0; i < kTickets; ++i) {
    REQUIRE_MPI(MPI_Fetch_and_op(one.data(), drawn.data() + i * sizeof(long), MPI_LONG, 0,
                                 window.displacement(0, 0), MPI_SUM, window.get()));
  }
  window.close(0);
  std::vector<long> own(kTickets);
  download({drawn.data(), kTickets * sizeof(long)}, memory.from, reinterpret_cast<std::uint8_t*>(own.data()));
  if (const auto wrong = window.mismatch()) ADD_WRONG_DATA() << *wrong << ", in the counter";
  if (!std::is_sorted(own.begin(), own.end()))
    ADD_FAILURE() << "one rank's operations took effect out of order";
  std::vector<long> all(own.size() * c.size());
  std::vector<long> each_once(all.size());
  PMPI_Allgather(own.data(), kTickets, MPI_LONG, all.data(), kTickets, MPI_LONG, c.comm());
  std::sort(all.begin(), all.end());
  std::iota(each_once.begin(), each_once.end(), 0);
  if (all != each_once) ADD_WRONG_DATA() << "a value of the counter was fetched twice, or not at all";
}

}  // namespace

void define_cases(Catalog& catalog) {
  for (const Access& access : {
           Access{"MPI_Put", "12.3.1", Kind::put},
           Access{"MPI_Get", "12.3.2", Kind::get},
           Access{"MPI_Accumulate", "12.3.4", Kind::accumulate},
           Access{"MPI_Get_accumulate", "12.3.4", Kind::get_accumulate},
           Access{"MPI_Fetch_and_op", "12.3.4", Kind::fetch_and_op},
           Access{"MPI_Compare_and_swap", "12.3.4", Kind::compare_and_swap},
           Access{"MPI_Rput", "12.3.5", Kind::put, true},
           Access{"MPI_Rget", "12.3.5", Kind::get, true},
           Access{"MPI_Raccumulate", "12.3.5", Kind::accumulate, true},
           Access{"MPI_Rget_accumulate", "12.3.5", Kind::get_accumulate, true},
       }) {
    const Scenario usual{access, access.has_request ? Sync::lock : Sync::fence};
    define_windows_and_epochs(catalog, usual);
    define_variants(catalog, usual);
  }
  catalog.add({"rma/fetch_and_op/contended", Ranks{3}, {"12.7", {"MPI_Fetch_and_op"}}}, narrowly(),
              contended);
}

}  // namespace gamut
