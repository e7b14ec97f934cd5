#include "suites/lib/program/drawing.h"

#include <climits>
#include <numeric>

#include "suites/lib/reference/random_types.h"

namespace gamut::program {
namespace {

constexpr std::size_t kMostEntriesInType = 12;
constexpr long kWidestType = 64;
// On a device, each piece of a type with holes may cost a copy of its own.
constexpr long kMostElementsWithHoles = 1100;
constexpr long kMostBytesOfMany = 20000;
// The buffers from before MPI_Init share one allocation of a fixed size.
constexpr long kMostEarlyBytes = 65536;
// A limit may include a header of up to this many bytes.
constexpr int kLargestHeader = 96;

}  // namespace

Drawing::Drawing(int ranks, std::vector<long> limits, Random& random)
    : ranks_(ranks), limits_(std::move(limits)), random_(random) {}

Operation Drawing::operation(const CallInfo& call, const Row& row) {
  const auto value = [&](const char* axis, const char* simplest) {
    return row.count(axis) != 0 ? row.at(axis) : simplest;
  };
  const auto is_yes = [&](const char* axis) { return value(axis, "no") == "yes"; };
  Operation operation{call.name, communicator(value("communicator", call.is_local() ? "single" : "world"))};
  if (call.family == CallFamily::neighbours)
    operation.communicator.topology = named<Topology>(value("topology", "line"));
  operation.root = between(0, operation.communicator.size() - 1);
  operation.peer = named<Peer>(value("peer", "other"));
  operation.match = named<Match>(value("match", "exact"));
  operation.partner_blocks = value("partner", "blocking") == "blocking";
  operation.messages = value("messages", "one") == "one" ? 1 : between(100, 200);
  operation.is_uneven = is_yes("uneven");
  operation.in_place = is_yes("in_place");
  operation.ignored = named<Ignored>(value("ignored", "valid"));
  operation.offset = is_yes("offset") ? 2 * between(0, 7) + 1 : 0;
  operation.life = named<Life>(value("life", "kept"));
  operation.first_value = 1000 * between(1, 99);
  operation.rounds = call.form == CallForm::persistent ? 2 : 1;
  operation.lasts = is_yes("overlaps") ? between(1, 3) : 0;
  operation.completion = named<Completion>(value("completion", "wait"));
  operation.frees_handles_early = is_yes("frees_early");
  operation.window = named<WindowKind>(value("window", "create"));
  const bool needs_lock = call.family == CallFamily::window && call.form != CallForm::blocking;
  operation.epoch = named<Epoch>(value("epoch", needs_lock ? "lock" : "fence"));
  operation.view = named<View>(value("view", "none"));
  operation.reads_past_end = is_yes("past_end");
  operation.size = named<Size>(value("count", "few"));
  // An empty message needs no buffer.
  if (operation.size == Size::zero && row.count("ignored") == 0 && chance(2))
    operation.ignored = Ignored::null;
  draw_types(value("types", "plain"), operation);
  draw_values(value("combiner", "sum"), operation);
  draw_memory(value("kind", "host"), value("host_side", "none"), operation);
  operation.units = call.is_atomic() ? 1 : units(operation);
  return operation;
}

std::vector<int> Drawing::some_ranks(int count) {
  std::vector<int> ranks(ranks_);
  std::iota(ranks.begin(), ranks.end(), 0);
  shuffle(ranks, random_);
  ranks.resize(count);
  return ranks;
}

Communicator Drawing::communicator(const std::string& kind) {
  if (kind == "single") return {some_ranks(1)};
  if (communicators_.count(kind) != 0) return communicators_.at(kind);
  Communicator made;
  if (kind == "inter") {
    made.members = some_ranks(between(std::min(3, ranks_), ranks_));
    made.first_group = between(1, made.size() - 1);
  } else if (kind == "reordered") {
    made.members = some_ranks(between(std::min(3, ranks_), ranks_));
    if (std::is_sorted(made.members.begin(), made.members.end())) std::swap(made.members[0], made.members[1]);
  } else {
    made.members = some_ranks(kind == "world" ? ranks_ : between(2, std::max(2, ranks_ - 1)));
    std::sort(made.members.begin(), made.members.end());
  }
  return communicators_[kind] = made;
}

TypeTree Drawing::derived_type(bool is_shifted) {
  for (;;) {
    TypeTree tree = random_type_of_bytes(random_.next(), between(1, 2));
    const TypeMap map = type_map(tree);
    const long span = map.true_upper_bound() - map.true_lower_bound();
    const bool has_holes = map.extent() > static_cast<long>(map.entries.size());
    const bool starts_elsewhere = map.lower_bound != 0 || map.true_lower_bound() != 0;
    if (map.entries.size() <= kMostEntriesInType && span <= map.extent() && map.extent() <= kWidestType &&
        starts_elsewhere == is_shifted && (has_holes || is_shifted))
      return tree;
  }
}

void Drawing::draw_types(const std::string& kind, Operation& operation) {
  if (kind == "plain") return;
  operation.send_type = derived_type(kind == "unlike" ? chance(2) : kind == "shifted");
  operation.receive_type = operation.send_type;
  if (kind != "unlike") return;
  while (describe(operation.receive_type) == describe(operation.send_type)) {
    const TypeTree in_a_row = chance(2) ? types::basic(1) : types::contiguous(between(2, 4), types::basic(1));
    operation.receive_type = chance(2) ? in_a_row : derived_type(chance(2));
  }
  if (chance(2)) std::swap(operation.send_type, operation.receive_type);
}

void Drawing::draw_values(const std::string& combiner, Operation& operation) {
  operation.combiner =
      combiner == "predefined"
          ? static_cast<Combiner>(between(static_cast<int>(Combiner::max), static_cast<int>(Combiner::bxor)))
          : named<Combiner>(combiner);
  const CallInfo& call = operation.info();
  const auto is_allowed = [&](Element element) {
    if (call.stem == "Compare_and_swap") return element != Element::real64;
    return !call.combines() || may_combine(operation.combiner, element);
  };
  do {
    operation.element = static_cast<Element>(random_.below(names(Element{}).size()));
  } while (!is_allowed(operation.element));
}

void Drawing::draw_memory(const std::string& kind, const std::string& host_side, Operation& operation) {
  operation.send_memory = host_side == "send" ? Memory::host : named<Memory>(kind);
  operation.receive_memory = host_side == "receive" ? Memory::host : named<Memory>(kind);
  operation.odd_ranks_use_host = host_side == "odd_ranks";
}

int Drawing::units(const Operation& operation) {
  if (operation.size == Size::zero) return 0;
  if (operation.size == Size::few) return between(1, 3);
  const long unit = operation.elements_in_unit() * size_of(operation.element);
  long most = operation.messages > 1 ? kMostBytesOfMany : LONG_MAX;
  if (operation.life == Life::early) most = std::min(most, kMostEarlyBytes);
  if (operation.has_derived_type())
    most = std::min(most, kMostElementsWithHoles * size_of(operation.element));
  std::vector<long> affordable;
  std::copy_if(limits_.begin(), limits_.end(), std::back_inserter(affordable),
               [&](long limit) { return limit >= unit && limit <= most; });
  if (affordable.empty()) affordable.push_back(std::max(unit, std::min(most, kMostBytesOfMany)));
  const long limit = affordable[random_.below(affordable.size())];
  if (operation.size == Size::over_limit) return static_cast<int>(limit / unit + 1);
  const long header = chance(2) ? 0 : between(1, kLargestHeader);
  return static_cast<int>(std::max(1L, (limit - header) / unit));
}

}  // namespace gamut::program
