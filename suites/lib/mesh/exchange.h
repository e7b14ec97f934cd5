#pragma once

#include "suites/lib/mesh/field.h"
#include "suites/lib/mesh/network.h"

namespace gamut::amr {

// Carries out a rank's share of the transfers between two fields, which may be the same field. It owns the
// message buffers, so they are freed and allocated again whenever the mesh changes. The constructor is
// collective.
class Exchange {
 public:
  Exchange(Share share, const Field& from, const Field& to, Method method, const Storage& storage,
           Network& network);

  void run();

  const std::vector<Share::Entry>& received() const { return share_.received; }
  std::size_t messages() const { return messages_; }

 private:
  struct Launch {
    Resample kernel;
    Span from;
    Span to;
  };
  using Route = std::vector<Share::Entry>;  // A route lists what one message holds.

  std::vector<Route> routes(const std::vector<Share::Entry>& entries, int rank) const;
  std::vector<Message> place(const std::vector<Route>& routes, bool is_sent, const Storage& storage);
  Message in_field(const Route& route, bool is_sent) const;
  Message in_buffer(const Route& route, bool is_sent, const Array& buffer, std::int64_t first);
  Resample sample(const Transfer& transfer, const Patch& target) const;

  Share share_;
  const Field& from_;
  const Field& to_;
  Method method_;
  Memory memory_;
  std::vector<Array> buffers_;
  std::vector<Launch> before_;
  std::vector<Launch> after_;
  std::size_t messages_ = 0;
  std::unique_ptr<Channel> channel_;
};

}  // namespace gamut::amr
