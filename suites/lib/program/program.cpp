#include "suites/lib/program/program.h"

#include <array>
#include <numeric>
#include <set>

namespace gamut::program {
namespace {

bool is_valid_communicator(const Communicator& communicator, const CallInfo& call, int ranks) {
  const std::set<int> distinct(communicator.members.begin(), communicator.members.end());
  if (distinct.empty() || distinct.size() != communicator.members.size()) return false;
  if (*distinct.begin() < 0 || *distinct.rbegin() >= ranks) return false;
  if (communicator.first_group < 0 || communicator.first_group >= communicator.size()) return false;
  if (communicator.is_inter() && !call.takes_two_groups()) return false;
  if (call.is_local() && communicator.size() != 1) return false;
  return (communicator.topology != Topology::none) == (call.family == CallFamily::neighbours);
}

// Instances of the type must not reach into each other, so that any count of it may be received.
bool is_valid_type(const TypeTree& tree) {
  const TypeMap map = type_map(tree);
  return !map.entries.empty() && !map.overlaps() &&
         map.extent() >= map.true_upper_bound() - map.true_lower_bound();
}

bool has_valid_peer(const Operation& operation) {
  const CallInfo& call = operation.info();
  if (!call.is_message() && call.family != CallFamily::window) return true;
  if (operation.peer == Peer::other) return operation.communicator.size() > 1;
  if (operation.peer == Peer::self) return !operation.communicator.is_inter();
  return call.family != CallFamily::partitioned && call.family != CallFamily::window;
}

bool has_valid_combiner(const Operation& operation) {
  const CallInfo& call = operation.info();
  if (call.stem == "Compare_and_swap") return operation.element != Element::real64;
  if (!call.combines()) return true;
  const bool is_users =
      operation.combiner == Combiner::user || operation.combiner == Combiner::noncommutative;
  if (!may_combine(operation.combiner, operation.element)) return false;
  if (call.family == CallFamily::window) return !is_users;
  return operation.combiner != Combiner::replace && (is_users || !operation.has_derived_type()) &&
         describe(operation.send_type) == describe(operation.receive_type);
}

bool has_valid_window(const Operation& operation) {
  const CallInfo& call = operation.info();
  if (call.family != CallFamily::window) return true;
  const bool is_passive = operation.epoch == Epoch::lock || operation.epoch == Epoch::lock_all;
  if (call.form == CallForm::nonblocking && !is_passive) return false;
  if (call.is_atomic() && (operation.has_derived_type() || operation.units != 1)) return false;
  return operation.window != WindowKind::allocate || operation.receive_memory == Memory::host;
}

bool is_valid_operation(const Operation& operation, int ranks) {
  const CallInfo* call = find_call(operation.call);
  if (call == nullptr || !is_valid_communicator(operation.communicator, *call, ranks)) return false;
  if (operation.root < 0 || operation.root >= operation.communicator.size()) return false;
  if (operation.units < 0 || operation.offset < 0 || operation.rounds < 1 || operation.messages < 1)
    return false;
  if (operation.in_place && (!call->takes_in_place() || operation.communicator.is_inter())) return false;
  if (operation.is_uneven && !call->lists_counts() && call->family != CallFamily::file) return false;
  // A rank does not know its number before MPI_Init.
  if (operation.life == Life::early && (operation.odd_ranks_use_host || operation.messages > 1)) return false;
  if (operation.messages > 1 && (!call->is({"Send", "Recv"}) || call->form != CallForm::nonblocking))
    return false;
  // All ranks need the same view in order to share a file pointer.
  if (call->uses_shared_pointer() && operation.view == View::interleaved) return false;
  if (operation.reads_past_end &&
      (!call->reads_file() || call->uses_shared_pointer() || operation.view == View::interleaved))
    return false;
  return is_valid_type(operation.send_type) && is_valid_type(operation.receive_type) &&
         has_valid_peer(operation) && has_valid_combiner(operation) && has_valid_window(operation);
}

}  // namespace

const CallInfo& Operation::info() const {
  const CallInfo* found = find_call(call);
  if (found == nullptr) throw std::runtime_error("a program cannot call " + call);
  return *found;
}

long Operation::elements_in_unit() const {
  return static_cast<long>(
      std::lcm(type_map(send_type).entries.size(), type_map(receive_type).entries.size()));
}

long Operation::bytes() const {
  return units * elements_in_unit() * size_of(element);
}

bool Operation::has_derived_type() const {
  return send_type.constructor != Constructor::basic || receive_type.constructor != Constructor::basic;
}

int size_of(Element element) {
  constexpr std::array kSizes{4, 1, 2, 4, 8, 8, 8, 8};
  return kSizes.at(static_cast<std::size_t>(element));
}

// Besides the standard's rules (MPI 4.1, 6.9.2), this leaves out whatever would overflow.
bool may_combine(Combiner combiner, Element element) {
  switch (combiner) {
    case Combiner::sum:
    case Combiner::user:
      return size_of(element) >= 4;
    case Combiner::prod:
      return size_of(element) >= 4 && element != Element::uint32 && element != Element::uint64;
    case Combiner::land:
    case Combiner::lor:
    case Combiner::lxor:
      return element != Element::real64 && element != Element::offset;
    case Combiner::band:
    case Combiner::bor:
    case Combiner::bxor:
      return element != Element::real64;
    default:
      return true;
  }
}

bool is_valid(const Program& program) {
  const auto is_allowed = [&](const Operation& each) { return is_valid_operation(each, program.ranks); };
  return program.ranks >= 1 && program.ranks <= kMostProgramRanks && program.margin >= 0 &&
         std::all_of(program.operations.begin(), program.operations.end(), is_allowed);
}

}  // namespace gamut::program
