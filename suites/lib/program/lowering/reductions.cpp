// The collectives that combine their data.
#include "suites/lib/program/lowering/collective.h"

namespace gamut::program {
namespace {

class ReductionWriter {
 public:
  explicit ReductionWriter(Builder& builder)
      : b_(builder), scatters_(b_.info.stem_has("scatter")), combiner_(b_.make_combiner()) {
    for (const int member : own_group(0)) total_ += share_of(member).size();
    if (!scatters_) total_ = b_.elements();
    const Place whole = b_.send_type.holding(total_);
    std::vector<Place> received;
    received.reserve(b_.size());
    for (int member = 0; member < b_.size(); ++member)
      received.push_back(is_in_place(member) ? whole : share_of(member));
    if (has_send_buffer()) out_ = b_.allocate("send", Side::send, {whole});
    in_ = b_.allocate(has_send_buffer() ? "receive" : "data", Side::receive, received);
    if (b_.operation.communicator.is_inter() && b_.info.has_root())
      unused_out_ = ignored_buffer(b_, out_, Side::send);
    if (b_.info.is({"Reduce", "Exscan"})) unused_in_ = ignored_buffer(b_, in_, Side::receive);
  }

  void write() {
    const auto fill = [&](int round) {
      if (has_send_buffer()) b_.add(b_.all_members, Fill{out_.name, b_.data(round)});
      b_.add(b_.all_members, Fill{in_.name, before(round)});
    };
    const auto check = [&](int round) {
      Expectation expectation{before(round)};
      for (int member = 0; member < b_.size(); ++member) add_arrivals(member, round, expectation.arrivals);
      b_.add(b_.all_members, ExpectContents{in_.name, expectation});
      if (has_send_buffer()) b_.add(b_.all_members, ExpectContents{out_.name, {b_.data(round)}});
    };
    add_rounds(
        b_, [&](int member) { return arguments(member); }, fill, check);
  }

 private:
  bool is_in_place(int member) const {
    return b_.operation.in_place && (!b_.info.has_root() || member == b_.operation.root);
  }
  bool has_send_buffer() const { return b_.info.has_root() || !b_.operation.in_place; }
  bool has_result(int member) const {
    return b_.info.has_root() ? member == b_.operation.root : b_.info.stem != "Exscan" || member != 0;
  }
  Formula before(int round) const {
    if (b_.info.is_local()) return b_.data(round + 1);
    return b_.operation.in_place ? b_.data(round) : Formula{};
  }
  std::vector<int> own_group(int member) const { return b_.peers_of(b_.peers_of(member).front()); }

  // Both groups of an intercommunicator must send vectors of one length.
  Place share_of(int member) const {
    if (!scatters_) return b_.send_type.holding(b_.elements());
    if (!b_.operation.communicator.is_inter()) return b_.send_type.holding(b_.block_elements(member));
    return b_.send_type.holding(b_.elements() * static_cast<long>(b_.peers_of(member).size()));
  }

  // Returns the part of each operand that makes this member's result.
  Place operand_for(int member) const {
    Place place = share_of(member);
    for (const int earlier : own_group(member)) {
      if (scatters_ && earlier < member) place.start += share_of(earlier).count * place.layout->extent;
    }
    return place;
  }

  Values arguments(int member) const {
    const bool sends = !b_.info.has_root() || root_argument(b_, member).kind == Value::number;
    const Value out = sends ? b_.pointer_or_null(out_) : unused_out_;
    Values values{is_in_place(member) ? constant("MPI_IN_PLACE") : out,
                  has_result(member) || is_in_place(member) ? b_.pointer_or_null(in_) : unused_in_,
                  share_of(member).count, b_.send_type.handle, combiner_};
    if (b_.info.lists_counts()) {
      Values counts;
      for (const int each : own_group(member)) counts.emplace_back(share_of(each).count);
      values[2] = list_of(b_.info.has_large_counts ? "MPI_Count" : "int", counts, b_.named("counts"));
    }
    if (b_.info.has_root()) values.push_back(root_argument(b_, member));
    return values;
  }

  void add_arrivals(int member, int round, std::vector<Arrival>& arrivals) const {
    const int rank = b_.members[member];
    // The standard says nothing of what follows the result in place, nor of the first rank's MPI_Exscan.
    if (scatters_ && is_in_place(member))
      arrivals.push_back({rank, in_.at(b_.send_type.holding(total_)), {}});
    if (b_.info.stem == "Exscan" && member == 0) arrivals.push_back({rank, in_.at(share_of(member)), {}});
    if (!has_result(member)) return;
    Arrival arrival{rank, in_.at(share_of(member)), {}, b_.operation.combiner};
    for (const int peer : b_.peers_of(member)) {
      if ((b_.info.stem == "Scan" && peer > member) || (b_.info.stem == "Exscan" && peer >= member)) break;
      const MadeBuffer& buffer = is_in_place(peer) ? in_ : out_;
      arrival.sources.push_back({b_.data(round), b_.members[peer], buffer.at(operand_for(member))});
    }
    if (b_.info.is_local()) arrival.sources.push_back({before(round), rank, arrival.place});
    arrivals.push_back(arrival);
  }

  Builder& b_;
  bool scatters_;
  Value combiner_;
  long total_ = 0;
  MadeBuffer out_;
  MadeBuffer in_;
  Value unused_out_;
  Value unused_in_;
};

}  // namespace

void add_reduction(Builder& builder) {
  ReductionWriter(builder).write();
}

}  // namespace gamut::program
