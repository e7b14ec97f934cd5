#include "suites/lib/mesh/exchange.h"

#include "kernels/cell_launch.h"

namespace gamut::amr {
namespace {

std::int64_t doubles_in(const std::vector<Share::Entry>& entries) {
  std::int64_t doubles = 0;
  for (const Share::Entry& entry : entries) doubles += entry.transfer.doubles();
  return doubles;
}

}  // namespace

Exchange::Exchange(Share share, const Field& from, const Field& to, Method method, const Storage& storage,
                   Network& network)
    : share_(std::move(share)), from_(from), to_(to), method_(method), memory_(storage.memory) {
  std::vector<Message> sent = place(routes(share_.sent, network.rank()), /*is_sent=*/true, storage);
  std::vector<Message> received = place(routes(share_.received, network.rank()), /*is_sent=*/false, storage);
  for (const auto& [peer, transfer] : share_.received) {
    if (peer == network.rank())
      before_.push_back({sample(transfer, to.patch(transfer)), from.array().span(), to.array().span()});
  }
  messages_ = sent.size() + received.size();
  channel_ = network.open(method, std::move(sent), std::move(received));
}

void Exchange::run() {
  for (const Launch& launch : before_) enqueue(launch.kernel, launch.from, launch.to, memory_);
  wait_for_kernels(memory_);
  channel_->exchange();
  for (const Launch& launch : after_) enqueue(launch.kernel, launch.from, launch.to, memory_);
  wait_for_kernels(memory_);
}

std::vector<Exchange::Route> Exchange::routes(const std::vector<Share::Entry>& entries, int rank) const {
  const bool by_rank = method_ == Method::coalesced || method_ == Method::collective;
  const auto go_together = [&](const Share::Entry& a, const Share::Entry& b) {
    return a.peer == b.peer &&
           (by_rank || (a.transfer.source == b.transfer.source && a.transfer.target == b.transfer.target));
  };
  std::vector<Route> all;
  for (const Share::Entry& entry : entries) {
    if (entry.peer == rank) continue;
    if (all.empty() || !go_together(all.back().back(), entry)) all.emplace_back();
    all.back().push_back(entry);
  }
  return all;
}

std::vector<Message> Exchange::place(const std::vector<Route>& routes, bool is_sent, const Storage& storage) {
  const bool shares_buffer = method_ == Method::collective;
  if (shares_buffer) {
    std::int64_t total = 0;
    for (const Route& route : routes) total += doubles_in(route);
    buffers_.push_back(storage.array(total));
  }
  std::vector<Message> messages;
  for (const Route& route : routes) {
    if (method_ == Method::datatypes && (!is_sent || route.front().transfer.sampling.is_copy())) {
      messages.push_back(in_field(route, is_sent));
      continue;
    }
    if (!shares_buffer) buffers_.push_back(storage.array(doubles_in(route)));
    const std::int64_t first =
        shares_buffer && !messages.empty() ? messages.back().first + messages.back().doubles : 0;
    messages.push_back(in_buffer(route, is_sent, buffers_.back(), first));
  }
  return messages;
}

Message Exchange::in_field(const Route& route, bool is_sent) const {
  Message message{route.front().peer, (is_sent ? from_ : to_).array().data.get(), 0, doubles_in(route)};
  for (const auto& [peer, transfer] : route) {
    Patch patch = is_sent ? from_.patch(transfer.source, transfer.plane) : to_.patch(transfer);
    if (is_sent) {
      patch.first = patch.at(transfer.sampling.start);
      for (int axis = 0; axis < 3; ++axis) patch.step[axis] *= transfer.sampling.heading[axis];
    }
    message.boxes.push_back({patch, transfer.size});
  }
  return message;
}

Message Exchange::in_buffer(const Route& route, bool is_sent, const Array& buffer, std::int64_t first) {
  std::int64_t next = first;
  for (const auto& [peer, transfer] : route) {
    const Patch packed = Patch::packed(next, transfer.size);
    next += transfer.doubles();
    if (is_sent) {
      before_.push_back({sample(transfer, packed), from_.array().span(), buffer.span()});
    } else {
      after_.push_back({{transfer.size, packed, to_.patch(transfer)}, buffer.span(), to_.array().span()});
    }
  }
  return {route.front().peer, buffer.data.get(), first, next - first};
}

Resample Exchange::sample(const Transfer& transfer, const Patch& target) const {
  return {transfer.size, from_.patch(transfer.source, transfer.plane), target, transfer.sampling,
          from_.mesh().domain().cells()};
}

}  // namespace gamut::amr
