// One-sided operations. Each has a window of its own, and one origin.
#include "suites/lib/program/lowering/collective.h"

namespace gamut::program {
namespace {

class WindowWriter {
 public:
  explicit WindowWriter(Builder& builder)
      : b_(builder),
        target_index_(b_.peer_index()),
        origin_(b_.members[b_.operation.root]),
        target_(b_.members[target_index_]),
        at_origin_(b_.send_type.holding(b_.elements())),
        at_target_(b_.receive_type.holding(b_.elements())),
        fetches_(b_.info.is({"Get", "Get_accumulate", "Fetch_and_op", "Compare_and_swap"})),
        only_fetches_(b_.info.stem == "Get" || (fetches_ && b_.info.combines() && ignores_origin())),
        window_(b_.variable("window", "MPI_Win")) {
    if (b_.info.stem != "Get") out_ = b_.allocate("origin", Side::send, {at_origin_});
    if (only_fetches_ && b_.info.combines()) unused_out_ = ignored_buffer(b_, out_, Side::send);
    if (fetches_) result_ = b_.allocate("result", Side::send, {at_origin_});
    if (b_.info.stem == "Compare_and_swap") compare_ = b_.allocate("compare", Side::send, {at_origin_});
  }

  void write() {
    make_window();
    for (int round = 0; round < b_.operation.rounds; ++round) {
      fill(round);
      open_epoch();
      access(round);
      close_epoch();
      if (fetches_ && b_.info.form == CallForm::blocking) check_result(round);
      check_window(round);
    }
    if (b_.operation.window == WindowKind::dynamic)
      b_.call(only(target_), "MPI_Win_detach", {window_, start()});
    b_.call(b_.all_members, "MPI_Win_free", {address_of(window_)});
  }

 private:
  // MPI_NO_OP makes the call ignore the origin's buffer.
  bool ignores_origin() const { return b_.operation.ignored != Ignored::valid; }
  bool is_passive() const {
    return b_.operation.epoch == Epoch::lock || b_.operation.epoch == Epoch::lock_all;
  }
  Value start() const { return {Value::buffer, memory_.name}; }
  Formula old_data(int round) const { return b_.data(round + b_.operation.rounds); }

  void make_window() {
    const Value no_info = constant("MPI_INFO_NULL");
    const WindowKind kind = b_.operation.window;
    memory_ = kind == WindowKind::allocate ? b_.describe_buffer("target", Side::receive, {at_target_})
                                           : b_.allocate("target", Side::receive, {at_target_});
    const long bytes = b_.bytes_in(b_.info_of(memory_).cells);
    displacement_ = memory_.origin;
    if (kind == WindowKind::create) {
      b_.call(b_.all_members, "MPI_Win_create",
              {start(), bytes, b_.bytes_in(1), no_info, b_.comm, address_of(window_)});
    } else if (kind == WindowKind::allocate) {
      b_.call(b_.all_members, "MPI_Win_allocate",
              {bytes, b_.bytes_in(1), no_info, b_.comm, address_of(start()), address_of(window_)});
    } else {
      displacement_ = b_.variable("address", "MPI_Aint");
      b_.call(b_.all_members, "MPI_Win_create_dynamic", {no_info, b_.comm, address_of(window_)});
      b_.call(only(target_), "MPI_Win_attach", {window_, start(), bytes});
      b_.call(b_.all_members, "MPI_Get_address", {memory_.pointer(), address_of(displacement_)});
      b_.call(b_.all_members, "MPI_Bcast",
              {address_of(displacement_), 1, constant("MPI_AINT"), target_index_, b_.comm});
    }
  }

  // Without a fence or a post, only a lock orders the target's own accesses with the origin's.
  template <typename Action>
  void at_target(Action action) {
    if (is_passive())
      b_.call(only(target_), "MPI_Win_lock", {constant("MPI_LOCK_EXCLUSIVE"), target_index_, 0, window_});
    b_.add(only(target_), std::move(action));
    if (is_passive()) b_.call(only(target_), "MPI_Win_unlock", {target_index_, window_});
  }

  void fill(int round) {
    if (!only_fetches_) b_.add(only(origin_), Fill{out_.name, b_.data(round)});
    if (fetches_) b_.add(only(origin_), Fill{result_.name, {}});
    if (!compare_.name.empty()) {
      const auto old_value = static_cast<long>(old_data(round).at(target_, memory_.origin));
      b_.add(only(origin_), Fill{compare_.name, {Formula::constant, old_value}});
    }
    at_target(Fill{memory_.name, old_data(round)});
  }

  void synchronize_with(int rank, const char* call, int other_index) {
    const Value all = b_.variable("everyone", "MPI_Group");
    const Value other = b_.variable("partner", "MPI_Group");
    b_.call(only(rank), "MPI_Win_get_group", {window_, address_of(all)});
    b_.call(only(rank), "MPI_Group_incl", {all, 1, list_of("int", {other_index}), address_of(other)});
    b_.call(only(rank), call, {other, 0, window_});
    for (const Value& group : {all, other}) b_.call(only(rank), "MPI_Group_free", {address_of(group)});
  }

  void open_epoch() {
    if (is_passive()) b_.call(b_.all_members, "MPI_Barrier", {b_.comm});
    switch (b_.operation.epoch) {
      case Epoch::fence:
        return b_.call(b_.all_members, "MPI_Win_fence", {0, window_});
      case Epoch::pscw:
        synchronize_with(target_, "MPI_Win_post", b_.operation.root);
        return synchronize_with(origin_, "MPI_Win_start", target_index_);
      case Epoch::lock:
        return b_.call(only(origin_), "MPI_Win_lock",
                       {constant("MPI_LOCK_SHARED"), target_index_, 0, window_});
      case Epoch::lock_all:
        return b_.call(only(origin_), "MPI_Win_lock_all", {0, window_});
    }
  }

  void close_epoch() {
    switch (b_.operation.epoch) {
      case Epoch::fence:
        return b_.call(b_.all_members, "MPI_Win_fence", {0, window_});
      case Epoch::pscw:
        b_.call(only(origin_), "MPI_Win_complete", {window_});
        return b_.call(only(target_), "MPI_Win_wait", {window_});
      case Epoch::lock:
        b_.call(only(origin_), "MPI_Win_unlock", {target_index_, window_});
        break;
      case Epoch::lock_all:
        b_.call(only(origin_), "MPI_Win_unlock_all", {window_});
        break;
    }
    b_.call(b_.all_members, "MPI_Barrier", {b_.comm});
  }

  // Returns the arguments before the window.
  Values arguments() {
    const Value& type = b_.send_type.handle;
    if (b_.info.stem == "Compare_and_swap")
      return {out_.pointer(), compare_.pointer(), result_.pointer(), type, target_index_, displacement_};
    const Value out = only_fetches_ ? unused_out_ : b_.pointer_or_null(out_);
    Value combiner = constant("MPI_NO_OP");
    if (b_.info.combines() && !only_fetches_) combiner = b_.make_combiner();
    if (b_.info.stem == "Fetch_and_op")
      return {out, result_.pointer(), type, target_index_, displacement_, combiner};
    Values values;
    if (b_.info.stem != "Get") values = {out, at_origin_.count, type};
    if (b_.info.stem == "Get_accumulate" && ignores_origin() && b_.operation.ignored != Ignored::too_short)
      values = {out, b_.operation.ignored == Ignored::null ? 0 : -1, constant("MPI_DATATYPE_NULL")};
    if (fetches_) values.insert(values.end(), {b_.pointer_or_null(result_), at_origin_.count, type});
    values.insert(values.end(), {target_index_, displacement_, at_target_.count, b_.receive_type.handle});
    if (b_.info.combines()) values.push_back(combiner);
    return values;
  }

  void access(int round) {
    Values values = arguments();
    values.push_back(window_);
    if (b_.info.form == CallForm::blocking) return b_.call(only(origin_), b_.info.name, values);
    const Value request = b_.variable("request", "MPI_Request");
    values.push_back(address_of(request));
    b_.call(only(origin_), b_.info.name, values);
    b_.complete(only(origin_), request);
    // The request is complete, so the result is there and the origin's buffer is free for other use.
    if (fetches_) check_result(round);
    if (!only_fetches_) b_.add(only(origin_), Fill{out_.name, {}});
  }

  Source old_contents(int round) const { return {old_data(round), target_, memory_.at(at_target_)}; }

  void check_result(int round) {
    b_.add(only(origin_),
           ExpectContents{result_.name, {{}, {{origin_, result_.at(at_origin_), {old_contents(round)}}}}});
  }

  void check_window(int round) {
    Expectation expectation{old_data(round)};
    if (!only_fetches_) {
      expectation.arrivals.push_back({target_,
                                      memory_.at(at_target_),
                                      {old_contents(round), {b_.data(round), origin_, out_.at(at_origin_)}},
                                      b_.info.combines() ? b_.operation.combiner : Combiner::replace});
    }
    at_target(ExpectContents{memory_.name, expectation});
  }

  Builder& b_;
  int target_index_;
  int origin_;
  int target_;
  Place at_origin_;
  Place at_target_;
  bool fetches_;
  bool only_fetches_;
  Value window_;
  Value displacement_;
  Value unused_out_;
  MadeBuffer out_;
  MadeBuffer result_;
  MadeBuffer compare_;
  MadeBuffer memory_;
};

}  // namespace

void add_window_access(Builder& builder) {
  WindowWriter(builder).write();
}

}  // namespace gamut::program
