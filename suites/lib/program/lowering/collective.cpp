#include "suites/lib/program/lowering/collective.h"

namespace gamut::program {

Value root_argument(const Builder& builder, int index) {
  const int root = builder.operation.root;
  const std::vector<int> peers = builder.peers_of(index);
  if (std::find(peers.begin(), peers.end(), root) != peers.end()) return builder.number_of(root);
  return constant(index == root ? "MPI_ROOT" : "MPI_PROC_NULL");
}

Value ignored_buffer(Builder& builder, const MadeBuffer& usual, Side side) {
  switch (builder.operation.ignored) {
    case Ignored::valid:
      return usual.pointer();
    case Ignored::null:
      return constant("NULL");
    case Ignored::too_short:
      return builder.allocate(side == Side::send ? "unused_send" : "unused_receive", side, {}).pointer();
    default:
      return constant(kWildPointer);
  }
}

void add_rounds(Builder& builder, const std::function<Values(int index)>& arguments,
                const std::function<void(int round)>& fill, const std::function<void(int round)>& check) {
  const CallForm form = builder.info.form;
  const RankSet all = builder.all_members;
  const Value request = builder.variable("request", "MPI_Request");
  const auto make_call = [&] {
    builder.call(all, builder.info.name, [&](int rank) {
      Values values = arguments(builder.index_of(rank));
      if (!builder.info.is_local()) values.push_back(builder.comm);
      if (form == CallForm::persistent) values.push_back(constant("MPI_INFO_NULL"));
      if (form != CallForm::blocking) values.push_back(address_of(request));
      return values;
    });
  };
  if (form == CallForm::persistent) make_call();
  for (int round = 0; round < builder.operation.rounds; ++round) {
    fill(round);
    if (form == CallForm::persistent) {
      builder.call(all, "MPI_Start", {address_of(request)});
    } else {
      make_call();
    }
    builder.under_way(round);
    if (form != CallForm::blocking) builder.complete(all, request);
    check(round);
  }
  if (form == CallForm::persistent) builder.call(all, "MPI_Request_free", {address_of(request)});
}

}  // namespace gamut::program
