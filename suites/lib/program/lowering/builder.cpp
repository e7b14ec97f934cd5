#include "suites/lib/program/lowering/builder.h"

#include <array>
#include <cctype>
#include <utility>

namespace gamut::program {

Value list_of(const std::string& c_type, Values items, const std::string& name) {
  Value list(Value::list, name, c_type);
  list.items = std::move(items);
  return list;
}

RankSet only(int rank) {
  return RankSet().set(rank);
}

RankSet set_of(const std::vector<int>& ranks) {
  RankSet set;
  for (const int rank : ranks) set.set(rank);
  return set;
}

Call call_on(RankSet ranks, const std::string& name, const std::function<Values(int rank)>& arguments) {
  Call call{name, std::vector<Values>(ranks.size())};
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    if (ranks[rank]) call.arguments[rank] = arguments(static_cast<int>(rank));
  }
  return call;
}

std::string mpi_type_of(Element element) {
  constexpr std::array kTypes{"MPI_INT",  "MPI_SIGNED_CHAR",   "MPI_SHORT",  "MPI_UNSIGNED",
                              "MPI_LONG", "MPI_UNSIGNED_LONG", "MPI_DOUBLE", "MPI_OFFSET"};
  return kTypes.at(static_cast<std::size_t>(element));
}

Builder::Builder(const Program& program, int index, Value communicator, Script& script)
    : operation(program.operations.at(index)),
      info(operation.info()),
      comm(std::move(communicator)),
      members(operation.communicator.members),
      all_members(set_of(members)),
      elements_in_unit(operation.elements_in_unit()),
      program_(program),
      index_(index),
      script_(script),
      suffix_(program.operations.size() == 1 ? "" : "_" + std::to_string(index + 1)) {
  element_type = make_type("", types::basic(1));
  const bool are_alike = describe(operation.send_type) == describe(operation.receive_type);
  send_type = make_type(are_alike ? "type" : "send_type", operation.send_type);
  receive_type = are_alike ? send_type : make_type("receive_type", operation.receive_type);
}

int Builder::index_of(int rank) const {
  return static_cast<int>(std::find(members.begin(), members.end(), rank) - members.begin());
}

int Builder::number_of(int index) const {
  const int first_group = operation.communicator.first_group;
  return index < first_group ? index : index - first_group;
}

std::vector<int> Builder::peers_of(int index) const {
  const int first_group = operation.communicator.first_group;
  std::vector<int> peers;
  for (int other = 0; other < size(); ++other) {
    if (first_group == 0 || (other < first_group) != (index < first_group)) peers.push_back(other);
  }
  return peers;
}

int Builder::peer_index() const {
  if (operation.peer != Peer::other) return operation.root;
  const std::vector<int> peers = peers_of(operation.root);
  return peers[(operation.root + 1) % peers.size()];
}

long Builder::block_elements(int key) const {
  const long units = operation.units;
  if (!operation.is_uneven || units == 0) return elements();
  return std::array{units, units + 1, 0L, units / 2 + 1}.at(key % 4) * elements_in_unit;
}

Value Builder::variable(const std::string& name, const std::string& c_type) {
  if (messages_ > 1) script_.arrays[named(name)] = messages_;
  return {Value::variable, named(name), c_type};
}

Value Builder::make_combiner() {
  if (operation.combiner < Combiner::user) {
    std::string name = "MPI_" + name_of(operation.combiner);
    for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
    return constant(name);
  }
  const bool commutes = operation.combiner == Combiner::user;
  const Value function(Value::function, named(commutes ? "add" : "first_nonzero"));
  script_.functions[function.name] = {send_type.layout, operation.element, operation.combiner};
  Value handle = variable("op", "MPI_Op");
  call(all_members, "MPI_Op_create", {function, commutes ? 1 : 0, address_of(handle)});
  handles_.push_back(handle);
  return handle;
}

Formula Builder::data(int round) const {
  const long first = operation.first_value + 100001L * round;
  const Combiner combiner = info.combines() ? operation.combiner : Combiner::replace;
  if (combiner == Combiner::noncommutative) return {Formula::staggered, first};
  const bool needs_signs = combiner > Combiner::sum && combiner < Combiner::replace;
  if (needs_signs) return {Formula::small, operation.first_value / 1000 + round};
  return {Formula::counting, first};
}

MadeBuffer Builder::describe_buffer(const std::string& name, Side side, const std::vector<Place>& places) {
  long low = 0;
  long high = 1;
  for (const Place& place : places) {
    low = std::min(low, place.low());
    high = std::max(high, place.high());
  }
  const long margin = side == Side::host ? 0 : program_.margin;
  MadeBuffer buffer{named(name), (side == Side::host ? 0 : operation.offset) + margin - low};
  BufferInfo described{
      operation.element, buffer.origin + high + margin, {}, side == Side::host ? Life::kept : operation.life};
  for (int rank = 0; rank < program_.ranks; ++rank) {
    const bool uses_host = side == Side::host || (operation.odd_ranks_use_host && rank % 2 == 1);
    const Memory memory = side == Side::send ? operation.send_memory : operation.receive_memory;
    described.memory.push_back(uses_host ? Memory::host : memory);
  }
  script_.buffers[buffer.name] = described;
  if (messages_ > 1) script_.arrays[buffer.name] = messages_;
  return buffer;
}

MadeBuffer Builder::allocate(const std::string& name, Side side, const std::vector<Place>& places) {
  MadeBuffer buffer = describe_buffer(name, side, places);
  add(all_members, Allocate{buffer.name});
  allocated_.push_back(buffer.name);
  return buffer;
}

Value Builder::pointer_or_null(const MadeBuffer& buffer) const {
  return operation.units == 0 && operation.ignored == Ignored::null ? constant("NULL") : buffer.pointer();
}

void Builder::call(RankSet ranks, const std::string& name, const Values& arguments) {
  call(ranks, name, [&](int /*rank*/) { return arguments; });
}

void Builder::call(RankSet ranks, const std::string& name, const std::function<Values(int rank)>& arguments) {
  add(ranks, call_on(ranks, name, arguments));
}

void Builder::complete(RankSet ranks, const Value& request, const std::optional<Value>& status) {
  const bool takes_statuses = operation.completion == Completion::waitall;
  const Value result =
      status ? address_of(*status) : constant(takes_statuses ? "MPI_STATUSES_IGNORE" : "MPI_STATUS_IGNORE");
  switch (operation.completion) {
    case Completion::wait:
      return call(ranks, "MPI_Wait", {address_of(request), result});
    case Completion::waitall:
      return call(ranks, "MPI_Waitall", {1, address_of(request), result});
    case Completion::waitany:
      return call(ranks, "MPI_Waitany",
                  {1, address_of(request), address_of(variable("which", "int")), result});
    case Completion::test:
      break;
  }
  Call test = call_on(ranks, "MPI_Test", [&](int /*rank*/) {
    return Values{address_of(request), Value(Value::address, kDone, "int"), result};
  });
  test.repeats_until_done = true;
  add(ranks, test);
}

void Builder::expect_count(RankSet ranks, const Value& status, const MadeType& type,
                           const std::function<long(int rank)>& count) {
  if (has_freed_handles_ && type.handle.kind == Value::variable) return;
  const Value found = variable("count", "int");
  Call get_count = call_on(ranks, "MPI_Get_count", [&](int /*rank*/) {
    return Values{address_of(status), type.handle, address_of(found)};
  });
  get_count.serves_check = true;
  add(ranks, get_count);
  ExpectValue expect{found.name, "", Values(program_.ranks)};
  for (int rank = 0; rank < program_.ranks; ++rank) {
    if (ranks[rank]) expect.expected[rank] = count(rank);
  }
  add(ranks, expect);
}

void Builder::under_way(int round) {
  if (round + 1 != operation.rounds) return;
  if (operation.frees_handles_early) free_handles();
  first_part_ = statements_.size();
}

void Builder::free_handles() {
  const int messages = std::exchange(messages_, 1);
  for (const Value& handle : std::exchange(handles_, {}))
    call(all_members, handle.type == "MPI_Op" ? "MPI_Op_free" : "MPI_Type_free", {address_of(handle)});
  messages_ = messages;
  has_freed_handles_ = true;
}

std::pair<std::vector<Statement>, std::vector<Statement>> Builder::finish() && {
  free_handles();
  for (const std::string& buffer : allocated_) add(all_members, Release{buffer});
  const auto middle =
      statements_.begin() + static_cast<std::ptrdiff_t>(first_part_.value_or(statements_.size()));
  return {{std::make_move_iterator(statements_.begin()), std::make_move_iterator(middle)},
          {std::make_move_iterator(middle), std::make_move_iterator(statements_.end())}};
}

}  // namespace gamut::program
