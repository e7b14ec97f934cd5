// Collects the statements of one operation.
#pragma once

#include <functional>

#include "suites/lib/program/script.h"

namespace gamut::program {

inline Value constant(const std::string& name) {
  return {Value::constant, name};
}

inline Value address_of(Value variable) {
  variable.kind = Value::address;
  return variable;
}

Value list_of(const std::string& c_type, Values items, const std::string& name = "");

RankSet only(int rank);
RankSet set_of(const std::vector<int>& ranks);
// Returns a call whose arguments differ with the rank.
Call call_on(RankSet ranks, const std::string& name, const std::function<Values(int rank)>& arguments);

struct MadeType {
  Value handle;
  std::shared_ptr<const Layout> layout;

  // Returns the instances that hold so many elements.
  Place holding(long elements, long start = 0) const {
    return {layout, elements / static_cast<long>(layout->cells.size()), start};
  }
};

struct MadeBuffer {
  std::string name;
  long origin = 0;  // A call gets the address of this cell.

  Value pointer() const { return {Value::buffer, name, "", origin}; }
  Place at(const Place& place) const { return place.moved(origin); }
};

enum class Side { send, receive, host };

class Builder {
 public:
  Builder(const Program& program, int index, Value communicator, Script& script);

  const Operation& operation;
  const CallInfo& info;
  const Value comm;
  const std::vector<int>& members;
  const RankSet all_members;
  const long elements_in_unit;
  MadeType element_type;
  MadeType send_type;
  MadeType receive_type;

  int number() const { return index_ + 1; }
  int size() const { return static_cast<int>(members.size()); }
  long elements() const { return operation.units * elements_in_unit; }
  long bytes_in(long cells) const { return cells * size_of(operation.element); }
  // A member's index is its place in `members`. Its number is its rank within its own group.
  int index_of(int rank) const;
  int number_of(int index) const;
  // Returns the indexes of the members that one can talk to: all, or those of the other group.
  std::vector<int> peers_of(int index) const;
  // Returns the index of the member at the other end of a message or a one-sided call.
  int peer_index() const;
  // In an uneven operation, the key picks one of several lengths, among which is 0.
  long block_elements(int key) const;

  std::string named(const std::string& name) const { return name + suffix_; }
  Value variable(const std::string& name, const std::string& c_type);
  MadeType make_type(const std::string& name, const TypeTree& tree);
  Value make_combiner();
  Formula data(int round) const;

  // The buffer has room for each of the places.
  MadeBuffer describe_buffer(const std::string& name, Side side, const std::vector<Place>& places);
  MadeBuffer allocate(const std::string& name, Side side, const std::vector<Place>& places);
  BufferInfo& info_of(const MadeBuffer& buffer) { return script_.buffers.at(buffer.name); }
  // An empty message may come from NULL.
  Value pointer_or_null(const MadeBuffer& buffer) const;

  template <typename Action>
  void add(RankSet ranks, Action action) {
    if (ranks.any()) statements_.push_back({ranks, std::move(action), index_, messages_});
  }
  void call(RankSet ranks, const std::string& name, const Values& arguments);
  void call(RankSet ranks, const std::string& name, const std::function<Values(int rank)>& arguments);
  void complete(RankSet ranks, const Value& request, const std::optional<Value>& status = std::nullopt);
  void expect_count(RankSet ranks, const Value& status, const MadeType& type,
                    const std::function<long(int rank)>& count);

  // The statements that follow run once for each message.
  void repeat_for_each_message() { messages_ = operation.messages; }
  // Call this when a round's call has begun. After the last round's, later operations may begin.
  void under_way(int round);
  bool has_freed_handles() const { return has_freed_handles_; }

  // The first part ends where later operations may begin.
  std::pair<std::vector<Statement>, std::vector<Statement>> finish() &&;

 private:
  Value derive(const std::string& name, const TypeTree& tree);
  void free_handles();

  const Program& program_;
  int index_;
  Script& script_;
  std::string suffix_;
  int messages_ = 1;
  int parts_ = 0;
  std::vector<Statement> statements_;
  std::optional<std::size_t> first_part_;
  Values handles_;
  bool has_freed_handles_ = false;
  Names allocated_;
};

// Each of these spells out the operations of some families.
void add_message(Builder& builder);
void add_pack(Builder& builder);
void add_movement(Builder& builder);
void add_reduction(Builder& builder);
void add_window_access(Builder& builder);
void add_file_access(Builder& builder);

}  // namespace gamut::program
