// Point-to-point operations, and packing.
#include "suites/lib/program/lowering/builder.h"

namespace gamut::program {
namespace {

// One end of a message.
struct End {
  std::string call;
  CallForm form;
  RankSet ranks;
  Value request;
};

class MessageWriter {
 public:
  explicit MessageWriter(Builder& builder)
      : b_(builder),
        sender_(b_.members[b_.operation.root]),
        receiver_(b_.members[b_.peer_index()]),
        is_exchange_(b_.info.family == CallFamily::exchange),
        replaces_(b_.info.stem == "Sendrecv_replace"),
        send_type_(replaces_ ? b_.receive_type : b_.send_type),
        sent_(send_type_.holding(b_.elements())),
        received_(b_.receive_type.holding(b_.elements())),
        senders_(only(sender_) | (is_exchange_ ? only(receiver_) : RankSet())),
        receivers_(is_exchange_ ? senders_ : only(receiver_)) {
    b_.repeat_for_each_message();
    if (!replaces_) out_ = b_.allocate("send", Side::send, {sent_});
    in_ = b_.allocate(replaces_ ? "data" : "receive", Side::receive, {received_});
    if (replaces_) out_ = in_;
    status_ = b_.variable("status", "MPI_Status");
  }

  void write() {
    if (is_exchange_) return write_exchange();
    const End send = sending_end();
    const End receive = receiving_end();
    if (send.form == CallForm::persistent) begin(send, &MessageWriter::send_arguments);
    if (receive.form == CallForm::persistent) begin(receive, &MessageWriter::receive_arguments);
    for (int round = 0; round < b_.operation.rounds; ++round) {
      fill(round);
      // A ready send needs its receive to be posted. A rank that sends to itself must not block first.
      const bool receives_first =
          b_.info.stem == "Rsend" ||
          (send.form == CallForm::blocking && receive.form != CallForm::blocking && !probes());
      if (receives_first) start_receive(receive);
      if (b_.info.stem == "Rsend") b_.call(b_.all_members, "MPI_Barrier", {b_.comm});
      start_send(send);
      if (!receives_first) start_receive(receive);
      b_.under_way(round);
      if (receive.form != CallForm::blocking) b_.complete(receivers_, receive.request, status_);
      if (send.form != CallForm::blocking) b_.complete(senders_, send.request);
      check(round);
    }
    for (const End& end : {send, receive}) {
      if (end.form == CallForm::persistent) b_.call(end.ranks, "MPI_Request_free", {address_of(end.request)});
    }
  }

 private:
  using Arguments = Values (MessageWriter::*)(int) const;

  bool probes() const { return b_.info.stem == "Mrecv"; }
  bool is_partitioned() const { return b_.info.family == CallFamily::partitioned; }
  bool has_null_peer() const { return b_.operation.peer == Peer::null; }
  int other_end(int rank) const { return rank == sender_ ? receiver_ : sender_; }
  long tag() const { return b_.number(); }
  static long partitions(const Place& place) { return place.count % 2 == 0 && place.count != 0 ? 2 : 1; }

  bool partner_may_block() const {
    const bool would_deadlock = sender_ == receiver_ && (b_.info.form == CallForm::blocking || probes());
    return b_.operation.partner_blocks && !would_deadlock && b_.info.stem != "Rsend" &&
           b_.operation.messages == 1;
  }

  End sending_end() {
    const Value request = b_.variable("sending", "MPI_Request");
    if (b_.info.family != CallFamily::receive) return {b_.info.name, b_.info.form, senders_, request};
    if (partner_may_block()) return {"MPI_Send", CallForm::blocking, senders_, request};
    return {"MPI_Isend", CallForm::nonblocking, senders_, request};
  }

  End receiving_end() {
    const Value request = b_.variable("receiving", "MPI_Request");
    if (is_partitioned()) return {"MPI_Precv_init", CallForm::persistent, receivers_, request};
    if (b_.info.family == CallFamily::receive) return {b_.info.name, b_.info.form, receivers_, request};
    if (partner_may_block()) return {"MPI_Recv", CallForm::blocking, receivers_, request};
    return {"MPI_Irecv", CallForm::nonblocking, receivers_, request};
  }

  Value peer_of(int rank) const {
    return has_null_peer() ? constant("MPI_PROC_NULL") : Value(b_.number_of(b_.index_of(other_end(rank))));
  }
  // These wildcards are safe, since each operation has its own tag, and messages do not overtake each other.
  Value source_of(int rank) const {
    const bool is_any = b_.operation.match == Match::any_source && !has_null_peer();
    return is_any ? constant("MPI_ANY_SOURCE") : peer_of(rank);
  }
  Value wanted_tag() const {
    return b_.operation.match == Match::any_tag ? constant("MPI_ANY_TAG") : Value(tag());
  }

  Values partitioned_arguments(const MadeBuffer& buffer, const Place& place, const Value& type,
                               int rank) const {
    return {b_.pointer_or_null(buffer),
            partitions(place),
            place.count / partitions(place),
            type,
            peer_of(rank),
            tag(),
            b_.comm,
            constant("MPI_INFO_NULL")};
  }

  Values send_arguments(int rank) const {
    if (is_partitioned()) return partitioned_arguments(out_, sent_, send_type_.handle, rank);
    return {b_.pointer_or_null(out_), sent_.count, send_type_.handle, peer_of(rank), tag(), b_.comm};
  }

  Values receive_arguments(int rank) const {
    const Value& type = b_.receive_type.handle;
    if (is_partitioned()) return partitioned_arguments(in_, received_, type, rank);
    if (probes()) return {b_.pointer_or_null(in_), received_.count, type, address_of(message_)};
    return {b_.pointer_or_null(in_), received_.count, type, source_of(rank), wanted_tag(), b_.comm};
  }

  Values exchange_arguments(int rank) const {
    Values arguments = send_arguments(rank);
    arguments.pop_back();
    const Values receive = receive_arguments(rank);
    arguments.insert(arguments.end(), receive.begin() + (replaces_ ? 3 : 0), receive.end());
    return arguments;
  }

  void begin(const End& end, Arguments arguments_of) {
    b_.call(end.ranks, end.call, [&](int rank) {
      Values arguments = (this->*arguments_of)(rank);
      if (end.form != CallForm::blocking) {
        arguments.push_back(address_of(end.request));
      } else if (arguments_of != &MessageWriter::send_arguments) {
        arguments.push_back(address_of(status_));
      }
      return arguments;
    });
  }

  void start_send(const End& send) {
    if (send.form != CallForm::persistent) return begin(send, &MessageWriter::send_arguments);
    b_.call(senders_, "MPI_Start", {address_of(send.request)});
    if (is_partitioned()) b_.call(senders_, "MPI_Pready_range", {0, partitions(sent_) - 1, send.request});
  }

  void start_receive(const End& receive) {
    if (receive.form == CallForm::persistent)
      return b_.call(receivers_, "MPI_Start", {address_of(receive.request)});
    if (probes()) {
      message_ = b_.variable("message", "MPI_Message");
      b_.call(
          receivers_, "MPI_Mprobe",
          {source_of(receiver_), wanted_tag(), b_.comm, address_of(message_), constant("MPI_STATUS_IGNORE")});
    }
    begin(receive, &MessageWriter::receive_arguments);
  }

  void write_exchange() {
    const End both{b_.info.name, b_.info.form, senders_, b_.variable("request", "MPI_Request")};
    for (int round = 0; round < b_.operation.rounds; ++round) {
      fill(round);
      begin(both, &MessageWriter::exchange_arguments);
      b_.under_way(round);
      if (both.form != CallForm::blocking) b_.complete(both.ranks, both.request, status_);
      check(round);
    }
  }

  void fill(int round) {
    b_.add(senders_, Fill{out_.name, b_.data(round)});
    if (!replaces_) b_.add(receivers_, Fill{in_.name, {}});
  }

  void expect_in_status(const char* member, const std::function<Value(int rank)>& value_on) {
    ExpectValue expect{status_.name, member, Values(kMostProgramRanks)};
    for (const int rank : {sender_, receiver_}) expect.expected[rank] = value_on(rank);
    b_.add(receivers_, expect);
  }

  void check(int round) {
    Expectation arrived{replaces_ ? b_.data(round) : Formula{}};
    for (const int rank : b_.members) {
      if (receivers_[rank] && !has_null_peer())
        arrived.arrivals.push_back(
            {rank, in_.at(received_), {{b_.data(round), other_end(rank), out_.at(sent_)}}});
    }
    b_.add(receivers_, ExpectContents{in_.name, arrived});
    if (!replaces_) b_.add(senders_, ExpectContents{out_.name, {b_.data(round)}});
    // The standard does not say what the status of a partitioned receive holds.
    if (is_partitioned()) return;
    expect_in_status("MPI_SOURCE", [&](int rank) { return peer_of(rank); });
    expect_in_status("MPI_TAG",
                     [&](int /*rank*/) { return has_null_peer() ? constant("MPI_ANY_TAG") : Value(tag()); });
    b_.expect_count(receivers_, status_, b_.receive_type,
                    [&](int /*rank*/) { return has_null_peer() ? 0 : received_.count; });
  }

  Builder& b_;
  int sender_;
  int receiver_;
  bool is_exchange_;
  bool replaces_;
  const MadeType& send_type_;
  Place sent_;
  Place received_;
  RankSet senders_;
  RankSet receivers_;
  MadeBuffer out_;
  MadeBuffer in_;
  Value status_;
  Value message_;
};

}  // namespace

void add_message(Builder& builder) {
  MessageWriter(builder).write();
}

// The packed bytes are the MPI's own affair, so they are only unpacked again.
void add_pack(Builder& builder) {
  Builder& b = builder;
  const std::string ending = b.info.has_large_counts ? "_c" : "";
  const std::string counter = b.info.has_large_counts ? "MPI_Count" : "int";
  const Place sent = b.send_type.holding(b.elements());
  const Place received = b.receive_type.holding(b.elements());
  const Place room = b.element_type.holding(2 * b.elements() + 64);
  const MadeBuffer out = b.allocate("send", Side::send, {sent});
  const MadeBuffer packed = b.allocate("packed", b.info.stem == "Pack" ? Side::receive : Side::send, {room});
  const MadeBuffer in = b.allocate("receive", Side::receive, {received});
  const Value written = b.variable("written", counter);
  const Value read = b.variable("position", counter);
  b.add(b.all_members, Fill{out.name, b.data(0)});
  b.add(b.all_members, Fill{in.name, {}});
  b.call(b.all_members, "MPI_Pack" + ending,
         {out.pointer(), sent.count, b.send_type.handle, packed.pointer(), b.bytes_in(room.count),
          address_of(written), b.comm});
  b.call(b.all_members, "MPI_Unpack" + ending,
         {packed.pointer(), written, address_of(read), in.pointer(), received.count, b.receive_type.handle,
          b.comm});
  const int rank = b.members.front();
  b.add(b.all_members,
        ExpectContents{in.name, {{}, {{rank, in.at(received), {{b.data(0), rank, out.at(sent)}}}}}});
}

}  // namespace gamut::program
