// Puts the statements of all operations into one order, between those that make and free the communicators.
#include "suites/lib/program/lowering/builder.h"
#include "suites/lib/program/lowering/neighbours.h"

namespace gamut::program {
namespace {

// No known MPI needs more than this for each buffered message, besides the message.
constexpr long kBufferedOverhead = 1024;

class ScriptWriter {
 public:
  explicit ScriptWriter(const Program& program) : program_(program) {
    script_.ranks = program.ranks;
    for (int rank = 0; rank < program.ranks; ++rank) everyone_.set(rank);
  }

  Script write() && {
    Values comms;
    for (const Operation& operation : program_.operations)
      comms.push_back(communicator(operation.communicator));
    const bool has_attached = attach_buffer();
    for (std::size_t index = 0; index < comms.size(); ++index) {
      begin_operation(static_cast<int>(index), comms[index]);
      complete_until(index);
    }
    complete_until(SIZE_MAX);
    if (has_attached) {
      call(everyone_, "MPI_Buffer_detach",
           {Value(Value::address, "detached", "void *"), Value(Value::address, "detached_size", "int")});
    }
    for (const auto& [made, handle] : communicators_)
      call(set_of(made.members), "MPI_Comm_free", {address_of(handle)});
    return std::move(script_);
  }

 private:
  void call(RankSet ranks, const std::string& name, const std::function<Values(int rank)>& arguments) {
    script_.statements.push_back({ranks, call_on(ranks, name, arguments)});
  }
  void call(RankSet ranks, const std::string& name, const Values& arguments) {
    call(ranks, name, [&](int /*rank*/) { return arguments; });
  }

  Value communicator(const Communicator& wanted) {
    if (wanted.topology == Topology::none && !wanted.is_inter()) {
      const bool is_in_order = std::is_sorted(wanted.members.begin(), wanted.members.end());
      if (wanted.size() == program_.ranks && is_in_order) return constant("MPI_COMM_WORLD");
      if (wanted.size() == 1) return constant("MPI_COMM_SELF");
    }
    for (const auto& [made, handle] : communicators_) {
      if (made == wanted) return handle;
    }
    const Value base = wanted.topology == Topology::none ? Value() : communicator({wanted.members});
    const std::string suffix = communicators_.empty() ? "" : std::to_string(communicators_.size() + 1);
    Value handle(Value::variable, "comm" + suffix, "MPI_Comm");
    if (wanted.topology != Topology::none) {
      add_topology(wanted, base, handle);
    } else if (wanted.is_inter()) {
      join_groups(wanted, Value(Value::variable, "group" + suffix, "MPI_Comm"), handle);
    } else {
      split(wanted, handle);
    }
    communicators_.emplace_back(wanted, handle);
    return handle;
  }

  static int place_in(const Communicator& communicator, int rank) {
    const std::vector<int>& members = communicator.members;
    return static_cast<int>(std::find(members.begin(), members.end(), rank) - members.begin());
  }

  void split(const Communicator& wanted, const Value& handle) {
    const bool is_in_order = std::is_sorted(wanted.members.begin(), wanted.members.end());
    call(everyone_, "MPI_Comm_split", [&](int rank) {
      const int place = place_in(wanted, rank);
      const Value colour =
          place == wanted.size() ? constant("MPI_UNDEFINED") : Value(place < wanted.first_group ? 1 : 0);
      return Values{constant("MPI_COMM_WORLD"), colour, is_in_order ? 0 : place, address_of(handle)};
    });
  }

  void join_groups(const Communicator& wanted, const Value& group, const Value& handle) {
    split(wanted, group);
    call(set_of(wanted.members), "MPI_Intercomm_create", [&](int rank) {
      const int other_leader =
          wanted.members[place_in(wanted, rank) < wanted.first_group ? wanted.first_group : 0];
      return Values{group, 0, constant("MPI_COMM_WORLD"), other_leader, 0, address_of(handle)};
    });
    call(set_of(wanted.members), "MPI_Comm_free", {address_of(group)});
  }

  void add_topology(const Communicator& wanted, const Value& base, const Value& handle) {
    if (wanted.topology != Topology::graph) {
      const Value periodic = list_of("int", {wanted.topology == Topology::ring ? 1 : 0});
      return call(set_of(wanted.members), "MPI_Cart_create",
                  {base, 1, list_of("int", {wanted.size()}), periodic, 0, address_of(handle)});
    }
    call(set_of(wanted.members), "MPI_Dist_graph_create_adjacent", [&](int rank) {
      Values values{base};
      for (const bool are_destinations : {false, true}) {
        const std::vector<int> others = neighbours_of(wanted, place_in(wanted, rank), are_destinations);
        const std::string name = handle.name + (are_destinations ? "_destinations" : "_sources");
        values.insert(values.end(),
                      {static_cast<long>(others.size()), list_of("int", {others.begin(), others.end()}, name),
                       constant("MPI_UNWEIGHTED")});
      }
      values.insert(values.end(), {constant("MPI_INFO_NULL"), 0, address_of(handle)});
      return values;
    });
  }

  // A process has one buffer for all its buffered sends.
  bool attach_buffer() {
    long bytes = 0;
    for (const Operation& operation : program_.operations) {
      if (operation.info().stem == "Bsend")
        bytes += operation.rounds * (operation.bytes() + kBufferedOverhead);
    }
    if (bytes == 0) return false;
    script_.buffers["attached"] = {Element::int8, bytes, std::vector(program_.ranks, Memory::host),
                                   Life::kept};
    script_.statements.push_back({everyone_, Allocate{"attached"}});
    call(everyone_, "MPI_Buffer_attach", {Value(Value::buffer, "attached"), bytes});
    return true;
  }

  void begin_operation(int index, const Value& comm) {
    Builder builder(program_, index, comm, script_);
    const CallInfo& call = builder.info;
    if (call.is_message()) add_message(builder);
    if (call.family == CallFamily::pack) add_pack(builder);
    if (call.family == CallFamily::movement || call.family == CallFamily::neighbours) add_movement(builder);
    if (call.family == CallFamily::reduction) add_reduction(builder);
    if (call.family == CallFamily::window) add_window_access(builder);
    if (call.family == CallFamily::file) add_file_access(builder);
    const int lasts = program_.operations[index].lasts;
    auto [beginning, completion] = std::move(builder).finish();
    std::move(beginning.begin(), beginning.end(), std::back_inserter(script_.statements));
    // Where completing is local, the odd ranks do it later, and so in another order than the even ones.
    const bool may_stagger = lasts > 1 && call.family != CallFamily::file;
    if (may_stagger) waiting_.emplace(index + lasts - 1, restricted(completion, RankSet(0x55)));
    waiting_.emplace(index + lasts, may_stagger ? restricted(completion, RankSet(0xaa)) : completion);
  }

  static std::vector<Statement> restricted(const std::vector<Statement>& statements, RankSet ranks) {
    std::vector<Statement> kept;
    for (const Statement& statement : statements) {
      if ((statement.ranks & ranks).any()) kept.emplace_back(statement).ranks &= ranks;
    }
    return kept;
  }

  void complete_until(std::size_t index) {
    while (!waiting_.empty() && waiting_.begin()->first <= index) {
      std::vector<Statement>& completion = waiting_.begin()->second;
      std::move(completion.begin(), completion.end(), std::back_inserter(script_.statements));
      waiting_.erase(waiting_.begin());
    }
  }

  const Program& program_;
  Script script_;
  RankSet everyone_;
  std::vector<std::pair<Communicator, Value>> communicators_;
  // These statements follow the beginning of the operation whose index is the key.
  std::multimap<std::size_t, std::vector<Statement>> waiting_;
};

}  // namespace

Script script_of(const Program& program) {
  return ScriptWriter(program).write();
}

}  // namespace gamut::program
