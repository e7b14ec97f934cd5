#include "suites/lib/program/features.h"

#include <array>

#include "suites/lib/program/script.h"

namespace gamut::program {
namespace {

const Names& no_and_yes() {
  static const Names values{"no", "yes"};
  return values;
}

bool has_ignored_arguments(const CallInfo& call) {
  return (call.family == CallFamily::movement && call.stem != "Bcast") ||
         call.is({"Reduce", "Exscan", "Get_accumulate", "Fetch_and_op"});
}

void add_data_axes(const CallInfo& call, std::vector<Axis>& axes) {
  if (!call.is_local()) {
    axes.push_back({"communicator", {"world", "single", "subset", "reordered"}});
    if (call.takes_two_groups()) axes.back().values.emplace_back("inter");
  }
  if (!call.is_atomic()) {
    axes.push_back({"count", names(Size{})});
    axes.push_back({"types", {"plain", "holes", "shifted"}});
    if (call.family != CallFamily::reduction) axes.back().values.emplace_back("unlike");
  }
  if (call.lists_counts() || call.family == CallFamily::file) axes.push_back({"uneven", no_and_yes()});
  if (call.takes_in_place()) axes.push_back({"in_place", no_and_yes()});
  if (has_ignored_arguments(call)) axes.push_back({"ignored", names(Ignored{})});
  if (call.family == CallFamily::reduction) {
    axes.push_back({"combiner", {"sum", "predefined", "user", "noncommutative"}});
  } else if (call.combines()) {
    axes.push_back({"combiner", {"sum", "predefined", "replace"}});
  }
}

void add_memory_axes(const CallInfo& call, bool uses_gpu, std::vector<Axis>& axes) {
  axes.push_back({"offset", no_and_yes()});
  axes.push_back({"life", names(Life{})});
  if (!uses_gpu) return;
  axes.push_back({"kind", {"device", "pinned", "managed", "async", "pool", "vmm"}});
  axes.push_back({"host_side", {"none"}});
  Names& sides = axes.back().values;
  if (!call.is_local()) sides.emplace_back("odd_ranks");
  if (call.family != CallFamily::file) sides.insert(sides.end(), {"send", "receive"});
}

void add_family_axes(const CallInfo& call, std::vector<Axis>& axes) {
  if (call.family == CallFamily::partitioned || call.family == CallFamily::window) {
    axes.push_back({"peer", {"other", "self"}});
  } else if (call.is_message()) {
    axes.push_back({"peer", names(Peer{})});
    axes.push_back({"match", names(Match{})});
  }
  if (call.family == CallFamily::send || call.family == CallFamily::receive)
    axes.push_back({"partner", {"blocking", "nonblocking"}});
  if (call.is({"Send", "Recv"}) && call.form == CallForm::nonblocking)
    axes.push_back({"messages", {"one", "hundreds"}});
  if (call.family == CallFamily::neighbours) axes.push_back({"topology", {"line", "ring", "graph"}});
  if (call.family == CallFamily::window) {
    axes.push_back({"window", names(WindowKind{})});
    axes.push_back({"epoch", call.form == CallForm::blocking ? names(Epoch{}) : Names{"lock", "lock_all"}});
  }
  if (call.family == CallFamily::file) {
    axes.push_back({"view", call.uses_shared_pointer() ? Names{"none", "typed"} : names(View{})});
    if (call.reads_file() && !call.uses_shared_pointer()) axes.push_back({"past_end", no_and_yes()});
  }
}

void add_request_axes(const CallInfo& call, std::vector<Axis>& axes) {
  if (call.form == CallForm::blocking) return;
  if (call.family != CallFamily::window) axes.push_back({"overlaps", no_and_yes()});
  if (call.form == CallForm::split) return;
  axes.push_back({"completion", names(Completion{})});
  if (call.family != CallFamily::window) axes.push_back({"frees_early", no_and_yes()});
}

std::string communicator_class(const Communicator& communicator, int ranks) {
  if (communicator.is_inter()) return "inter";
  if (communicator.size() == 1) return "single";
  if (!std::is_sorted(communicator.members.begin(), communicator.members.end())) return "reordered";
  return communicator.size() == ranks ? "world" : "subset";
}

std::string types_class(const Operation& operation) {
  if (!operation.has_derived_type()) return "plain";
  if (describe(operation.send_type) != describe(operation.receive_type)) return "unlike";
  const TypeMap map = type_map(operation.send_type);
  return map.lower_bound != 0 || map.true_lower_bound() != 0 ? "shifted" : "holes";
}

std::string combiner_class(Combiner combiner) {
  const bool has_own_class = combiner == Combiner::sum || combiner >= Combiner::replace;
  return has_own_class ? name_of(combiner) : "predefined";
}

std::string host_side(const Operation& operation) {
  if (operation.send_memory == operation.receive_memory)
    return operation.odd_ranks_use_host ? "odd_ranks" : "none";
  if (operation.send_memory == Memory::host) return "send";
  return operation.receive_memory == Memory::host ? "receive" : "none";
}

bool steps_one_element_back(const TypeTree& tree) {
  if (tree.constructor == Constructor::hvector) return tree.stride == -1;
  return tree.constructor == Constructor::vector &&
         tree.stride * type_map(tree.children.front()).extent() == -1;
}

void add_constructors(const TypeTree& tree, Features& features) {
  const std::string text = describe(tree);
  if (tree.constructor != Constructor::basic)
    features.insert("constructor=" + text.substr(0, text.find('(')));
  if (tree.constructor == Constructor::darray && tree.fortran_order)
    features.insert("constructor=fortran_darray");
  if (steps_one_element_back(tree)) features.insert("constructor=reversed_vector");
  for (const TypeTree& child : tree.children) add_constructors(child, features);
}

bool is_closed_to_cpu(Memory memory) {
  return lives_on_device(memory) && memory != Memory::managed;
}

bool has_window_of_odd_size(const Operation& operation) {
  constexpr long kUsualAlignment = 16;
  if (operation.info().family != CallFamily::window) return false;
  const Script script = script_of({kMostProgramRanks, kUsualMargin, {operation}});
  return script.buffers.at("target").cells * size_of(operation.element) % kUsualAlignment != 0;
}

void add_finer_features(const Operation& operation, Features& features) {
  features.insert({"size=" + std::to_string(operation.communicator.size()),
                   "element=" + name_of(operation.element), "operation=" + name_of(operation.combiner),
                   "send=" + name_of(operation.send_memory), "receive=" + name_of(operation.receive_memory),
                   "memory=" + name_of(operation.send_memory),
                   "memory=" + name_of(operation.receive_memory)});
  if (lives_on_device(operation.send_memory) || lives_on_device(operation.receive_memory))
    features.insert("gpu");
  if (is_closed_to_cpu(operation.send_memory)) features.insert({"gpu_only", "gpu_only=send"});
  if (is_closed_to_cpu(operation.receive_memory)) features.insert({"gpu_only", "gpu_only=receive"});
  const int first_of_group =
      operation.root < operation.communicator.first_group ? 0 : operation.communicator.first_group;
  if (operation.root != first_of_group) features.insert("later_root");
  if (operation.rounds > 1) features.insert("repeated");
  if (has_window_of_odd_size(operation)) features.insert("window=odd_size");
  for (const TypeTree* tree : {&operation.send_type, &operation.receive_type}) {
    add_constructors(*tree, features);
    const TypeMap map = type_map(*tree);
    if (map.true_lower_bound() != 0) features.insert("shifted_data");
    if (map.true_lower_bound() < 0) features.insert("shifted_data=down");
  }
  const long bytes = operation.bytes();
  for (long limit = 1; limit < bytes; limit *= 2) features.insert("over=" + std::to_string(limit));
}

}  // namespace

std::vector<Axis> axes_of(const CallInfo& call, bool uses_gpu) {
  std::vector<Axis> axes;
  add_data_axes(call, axes);
  add_memory_axes(call, uses_gpu, axes);
  add_family_axes(call, axes);
  add_request_axes(call, axes);
  return axes;
}

bool exclude_each_other(const CallInfo& call, const std::string& one, const std::string& other) {
  const auto are = [&](const char* first, const Names& seconds) {
    return (one == first && is_among(other, seconds)) || (other == first && is_among(one, seconds));
  };
  if (call.family == CallFamily::reduction) {
    const Names predefined{"combiner=sum", "combiner=predefined"};
    if (are("types=holes", predefined) || are("types=shifted", predefined)) return true;
  }
  return are("communicator=inter", {"in_place=yes", "peer=self"}) ||
         are("communicator=single", {"peer=other"}) ||
         are("life=early", {"host_side=odd_ranks", "messages=hundreds"}) ||
         are("window=allocate", {"host_side=none", "host_side=odd_ranks", "host_side=send"}) ||
         are("view=interleaved", {"past_end=yes"}) || are("messages=hundreds", {"partner=blocking"});
}

bool moves_nothing(const std::string& feature) {
  return feature == "count=zero" || feature == "peer=null";
}

Features features_of(const Operation& operation, int ranks) {
  const auto yes_if = [](bool holds) { return no_and_yes().at(holds ? 1 : 0); };
  const Memory kind =
      operation.send_memory != Memory::host ? operation.send_memory : operation.receive_memory;
  std::string call = operation.call;
  if (operation.info().has_large_counts) call.resize(call.size() - 2);
  Features features{call,
                    "communicator=" + communicator_class(operation.communicator, ranks),
                    "count=" + name_of(operation.size),
                    "types=" + types_class(operation),
                    "uneven=" + yes_if(operation.is_uneven),
                    "in_place=" + yes_if(operation.in_place),
                    "ignored=" + name_of(operation.ignored),
                    "combiner=" + combiner_class(operation.combiner),
                    "offset=" + yes_if(operation.offset != 0),
                    "life=" + name_of(operation.life),
                    "kind=" + name_of(kind),
                    "host_side=" + host_side(operation),
                    "peer=" + name_of(operation.peer),
                    "match=" + name_of(operation.match),
                    operation.partner_blocks ? "partner=blocking" : "partner=nonblocking",
                    operation.messages > 1 ? "messages=hundreds" : "messages=one",
                    "topology=" + name_of(operation.communicator.topology),
                    "window=" + name_of(operation.window),
                    "epoch=" + name_of(operation.epoch),
                    "view=" + name_of(operation.view),
                    "past_end=" + yes_if(operation.reads_past_end),
                    "overlaps=" + yes_if(operation.lasts != 0),
                    "completion=" + name_of(operation.completion),
                    "frees_early=" + yes_if(operation.frees_handles_early)};
  if (operation.info().has_large_counts) features.insert("large_counts");
  add_finer_features(operation, features);
  return features;
}

std::string notable_features(const Operation& operation, int ranks) {
  const CallInfo& call = operation.info();
  const Features features = features_of(operation, ranks);
  std::string text = "size=" + std::to_string(operation.communicator.size());
  if (call.combines()) text += " operation=" + name_of(operation.combiner);
  for (const Axis& axis : axes_of(call, /*uses_gpu=*/true)) {
    const bool is_first_notable = axis.name == "kind" || axis.name == "topology";
    for (std::size_t index = is_first_notable ? 0 : 1; index < axis.values.size(); ++index) {
      const std::string feature = axis.name + "=" + axis.values[index];
      if (axis.name != "combiner" && features.count(feature) != 0) text += " " + feature;
    }
  }
  return text;
}

}  // namespace gamut::program
