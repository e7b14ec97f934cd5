// The collectives that move blocks from ranks to ranks.
#include "suites/lib/program/lowering/collective.h"
#include "suites/lib/program/lowering/neighbours.h"

namespace gamut::program {
namespace {

// One member's send or receive buffer.
struct Blocks {
  std::vector<Place> places;
  Values types;
  bool is_significant = true;
};

class MovementWriter {
 public:
  explicit MovementWriter(Builder& builder)
      : b_(builder),
        is_broadcast_(b_.info.stem == "Bcast"),
        gathers_(b_.info.stem_has("Gather")),
        scatters_(b_.info.stem_has("Scatter")),
        is_personal_(scatters_ || b_.info.stem_has("toall")),
        among_neighbours_(b_.info.family == CallFamily::neighbours),
        lists_types_(b_.info.stem.back() == 'w') {
    std::vector<Place> sent;
    std::vector<Place> received;
    for (int member = 0; member < b_.size(); ++member) {
      const Blocks& out = sends_.emplace_back(blocks_of(member, Side::send));
      const Blocks& in = receives_.emplace_back(blocks_of(member, Side::receive));
      sent.insert(sent.end(), out.places.begin(), out.places.end());
      received.insert(received.end(), in.places.begin(), in.places.end());
    }
    allocate(sent, received);
  }

  void write() {
    const auto fill = [&](int round) {
      if (has_send_buffer()) b_.add(b_.all_members, Fill{out_.name, b_.data(round)});
      b_.add(b_.all_members, Fill{in_.name, before(round)});
    };
    const auto check = [&](int round) {
      b_.add(b_.all_members, ExpectContents{in_.name, {before(round), arrivals(round)}});
      if (has_send_buffer()) b_.add(b_.all_members, ExpectContents{out_.name, {b_.data(round)}});
    };
    add_rounds(
        b_, [&](int member) { return arguments(member); }, fill, check);
  }

 private:
  int root() const { return b_.operation.root; }
  bool is_in_place(int member) const {
    return b_.operation.in_place && (!b_.info.has_root() || member == root());
  }
  bool has_send_buffer() const { return !is_broadcast_ && (b_.info.has_root() || !b_.operation.in_place); }
  bool receives_into_data() const { return is_broadcast_ || (b_.operation.in_place && !scatters_); }
  Formula before(int round) const { return receives_into_data() ? b_.data(round) : Formula{}; }
  bool is_peer_of_root(int member) const { return root_argument(b_, member).kind == Value::number; }
  bool has_many_blocks(Side side) const {
    return side == Side::send ? is_personal_ : !is_broadcast_ && !scatters_;
  }

  // Returns the member at the other end of each block.
  std::vector<int> partners(int member, Side side) const {
    if (!has_many_blocks(side)) return {b_.info.has_root() ? root() : member};
    if (among_neighbours_) return neighbours_of(b_.operation.communicator, member, side == Side::send);
    return b_.peers_of(member);
  }

  // A block is as long as the one that goes the other way, which an exchange in place requires.
  long elements_between(int sender, int receiver) const {
    if (sender == kNoNeighbour || receiver == kNoNeighbour) return b_.elements();
    return b_.block_elements(is_personal_ ? sender + receiver : sender);
  }

  // Ranks, and the blocks of one rank, take turns between the two types where the call allows it.
  const MadeType& type_of(int member, Side side, std::size_t slot) const {
    const bool is_swapped = (member + (lists_types_ ? slot : 0)) % 2 == 1;
    return (side == Side::send || is_broadcast_) != is_swapped ? b_.send_type : b_.receive_type;
  }

  Blocks blocks_of(int member, Side side) const {
    const std::vector<int> others = partners(member, side);
    Blocks blocks{std::vector<Place>(others.size()), Values(others.size())};
    const bool is_scattered = b_.operation.is_uneven && has_many_blocks(side);
    long next = 0;
    for (std::size_t step = 0; step < others.size(); ++step) {
      const std::size_t slot = is_scattered ? others.size() - 1 - step : step;
      const MadeType& type = type_of(member, side, slot);
      const long elements = side == Side::send ? elements_between(member, others[slot])
                                               : elements_between(others[slot], member);
      if (is_scattered) next += type.layout->extent;
      const Place place = type.holding(elements, lists_types_ ? std::max(0L, next - type.layout->low) : next);
      next = lists_types_ ? std::max(next, place.high()) : next + place.count * type.layout->extent;
      blocks.places[slot] = place;
      blocks.types[slot] = type.handle;
    }
    const bool is_roots_side = side == Side::send ? scatters_ : gathers_;
    if (b_.info.has_root())
      blocks.is_significant = is_roots_side ? member == root() : is_peer_of_root(member);
    return blocks;
  }

  void allocate(const std::vector<Place>& sent, const std::vector<Place>& received) {
    if (has_send_buffer()) out_ = b_.allocate("send", Side::send, sent);
    in_ = b_.allocate(has_send_buffer() ? "receive" : "data", Side::receive, received);
    if (is_broadcast_ && b_.operation.life != Life::early && !b_.operation.odd_ranks_use_host)
      b_.info_of(in_).memory.at(b_.members[root()]) = b_.operation.send_memory;
    if (!gathers_ && !scatters_) return;
    const bool is_inter = b_.operation.communicator.is_inter();
    if (b_.size() > 1 && (scatters_ || is_inter)) unused_out_ = ignored_buffer(b_, out_, Side::send);
    if (b_.size() > 1 && (gathers_ || is_inter)) unused_in_ = ignored_buffer(b_, in_, Side::receive);
  }

  Value array(const std::string& name, const char* c_type, Values items, bool is_ignored) const {
    const Ignored ignored = is_ignored ? b_.operation.ignored : Ignored::valid;
    if (ignored == Ignored::null || ignored == Ignored::nonsense) return constant("NULL");
    if (ignored == Ignored::too_short) items.resize(1);
    return list_of(c_type, items, b_.named(name));
  }

  // Returns the arguments that follow a buffer.
  Values description(const Blocks& blocks, Side side, bool is_ignored) const {
    const Ignored ignored = is_ignored ? b_.operation.ignored : Ignored::valid;
    const bool lacks_type = ignored == Ignored::null || ignored == Ignored::nonsense;
    const Value type = lacks_type ? constant("MPI_DATATYPE_NULL") : blocks.types.front();
    if (!b_.info.lists_counts() || !has_many_blocks(side)) {
      if (lacks_type) return {ignored == Ignored::null ? 0 : -1, type};
      return {blocks.places.front().count, type};
    }
    Values counts;
    Values displacements;
    for (const Place& place : blocks.places) {
      counts.emplace_back(place.count);
      displacements.emplace_back(lists_types_ ? b_.bytes_in(place.start)
                                              : place.start / place.layout->extent);
    }
    const bool is_large = b_.info.has_large_counts;
    const bool has_wide_displacements = is_large || (lists_types_ && among_neighbours_);
    const std::string name = side == Side::send ? "send_" : "receive_";
    return {
        array(name + "counts", is_large ? "MPI_Count" : "int", counts, is_ignored),
        array(name + "displacements", has_wide_displacements ? "MPI_Aint" : "int", displacements, is_ignored),
        lists_types_ ? array(name + "types", "MPI_Datatype", blocks.types, is_ignored) : type};
  }

  Values side_arguments(int member, Side side) const {
    const Blocks& blocks = (side == Side::send ? sends_ : receives_).at(member);
    const bool stays = is_in_place(member) && (side == Side::receive) == scatters_;
    Values values = description(blocks, side, stays || !blocks.is_significant);
    // The standard does not call the count and the type ignored in the root's group of an intercommunicator.
    const bool is_roots_side = side == Side::send ? scatters_ : gathers_;
    if (!blocks.is_significant && !is_roots_side) values = {0, blocks.types.front()};
    Value pointer = b_.pointer_or_null(side == Side::send ? out_ : in_);
    if (!blocks.is_significant) pointer = side == Side::send ? unused_out_ : unused_in_;
    values.insert(values.begin(), stays ? constant("MPI_IN_PLACE") : pointer);
    return values;
  }

  Values arguments(int member) const {
    if (is_broadcast_) {
      const Blocks& blocks = receives_[member];
      return {b_.pointer_or_null(in_), blocks.places.front().count, blocks.types.front(),
              root_argument(b_, member)};
    }
    Values values = side_arguments(member, Side::send);
    for (const Value& value : side_arguments(member, Side::receive)) values.push_back(value);
    if (b_.info.has_root()) values.push_back(root_argument(b_, member));
    return values;
  }

  // Returns which of the sender's blocks arrives in this slot of the receiver.
  Place block_from(int sender, int receiver, std::size_t slot) const {
    if (is_broadcast_) return in_.at(receives_[sender].places.front());
    if (is_in_place(sender) && !scatters_)
      return in_.at(receives_[sender].places.at(is_personal_ ? receiver : sender));
    if (!is_personal_) return out_.at(sends_[sender].places.front());
    const Topology topology = b_.operation.communicator.topology;
    // What a rank sends to the left arrives from the right, even if both neighbours are one rank.
    if (topology == Topology::ring || topology == Topology::line)
      return out_.at(sends_[sender].places.at(1 - slot));
    const std::vector<int> others = partners(sender, Side::send);
    return out_.at(
        sends_[sender].places.at(std::find(others.begin(), others.end(), receiver) - others.begin()));
  }

  std::vector<Arrival> arrivals(int round) const {
    std::vector<Arrival> all;
    for (int member = 0; member < b_.size(); ++member) {
      if (!receives_[member].is_significant || (scatters_ && is_in_place(member))) continue;
      const std::vector<int> senders = partners(member, Side::receive);
      for (std::size_t slot = 0; slot < senders.size(); ++slot) {
        const int sender = senders[slot];
        if (sender == kNoNeighbour || (sender == member && (is_broadcast_ || is_in_place(member)))) continue;
        all.push_back({b_.members[member],
                       in_.at(receives_[member].places[slot]),
                       {{b_.data(round), b_.members[sender], block_from(sender, member, slot)}}});
      }
    }
    return all;
  }

  Builder& b_;
  bool is_broadcast_;
  bool gathers_;
  bool scatters_;
  bool is_personal_;  // Each receiver gets a block of its own.
  bool among_neighbours_;
  bool lists_types_;
  std::vector<Blocks> sends_;
  std::vector<Blocks> receives_;
  MadeBuffer out_;
  MadeBuffer in_;
  Value unused_out_;
  Value unused_in_;
};

}  // namespace

void add_movement(Builder& builder) {
  MovementWriter(builder).write();
}

}  // namespace gamut::program
