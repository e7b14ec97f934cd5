// A test program as a value. docs/generated.md follows one from its seed to its C source.
#pragma once

#include "suites/lib/program/calls.h"
#include "suites/lib/reference/type_tree.h"

namespace gamut::program {

constexpr int kMostProgramRanks = 8;
constexpr int kUsualMargin = 16;

struct Communicator {
  std::vector<int> members{};  // These are ranks of the program, in the communicator's order.
  int first_group = 0;         // If this is not 0, so many members form one group of an intercommunicator.
  Topology topology = Topology::none;

  int size() const { return static_cast<int>(members.size()); }
  bool is_inter() const { return first_group != 0; }
  bool operator==(const Communicator& other) const {
    return members == other.members && first_group == other.first_group && topology == other.topology;
  }
};

// One call, with all that the ranks do to prepare it, to complete it and to check it. A one-sided call's
// origin counts as its sending side, and its window as the receiving side.
struct Operation {
  std::string call;
  Communicator communicator{};
  int root = 0;  // This member is the root, the sender or the origin.
  Peer peer = Peer::other;

  Element element = Element::int32;
  // The trees measure in elements, and not in bytes, so that they suit any element.
  TypeTree send_type = types::basic(1);
  TypeTree receive_type = types::basic(1);
  // A unit is the fewest elements that fill whole instances of both types.
  int units = 1;
  Size size = Size::few;
  bool is_uneven = false;  // The ranks' blocks differ in length, and lie out of order.
  Combiner combiner = Combiner::sum;
  bool in_place = false;
  Ignored ignored = Ignored::valid;

  Memory send_memory = Memory::host;
  Memory receive_memory = Memory::host;
  bool odd_ranks_use_host = false;
  int offset = 0;  // The data starts this many elements into each buffer.
  Life life = Life::kept;
  int first_value = 0;  // Operations differ in this, so that stale data cannot pass.

  int rounds = 1;    // The call is made so many times, on the same buffers.
  int messages = 1;  // So many messages are in flight at once, each with its own buffers.
  int lasts = 0;     // So many later operations begin before this one is completed.
  Completion completion = Completion::wait;
  bool frees_handles_early = false;  // The datatypes are freed while the call is under way.

  Match match = Match::exact;
  bool partner_blocks = true;  // The other side of a message uses MPI_Send or MPI_Recv, where it can.
  WindowKind window = WindowKind::create;
  Epoch epoch = Epoch::fence;
  View view = View::none;
  bool reads_past_end = false;

  const CallInfo& info() const;
  long elements_in_unit() const;
  long bytes() const;
  bool has_derived_type() const;
};

// All ranks begin the operations in the same order, and no operation waits for a later one. So no program
// can deadlock.
struct Program {
  int ranks = 1;
  int margin = 0;  // So many elements on each side of a buffer must stay unchanged.
  std::vector<Operation> operations{};
};

int size_of(Element element);

// Says whether the standard allows the program, and whether its result is defined.
bool is_valid(const Program& program);
bool may_combine(Combiner combiner, Element element);

// The text is JSON on one line.
std::string to_text(const Program& program);
Program from_text(const std::string& text);

// Two programs with the same digest make the same calls on the same data.
std::string digest_of(const Program& program);

}  // namespace gamut::program
