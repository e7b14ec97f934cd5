#include "harness/launch/event_server.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstring>
#include <random>

#include "harness/support/errors.h"

namespace gamut {

namespace {

// Loopback comes last, since on another node it does not lead here.
Strings own_addresses() {
  Strings addresses;
  ifaddrs* first = nullptr;
  getifaddrs(&first);
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> interfaces(first, freeifaddrs);
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    if (each->ifa_addr != nullptr && each->ifa_addr->sa_family == AF_INET &&
        (each->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP)
      addresses.emplace_back(inet_ntoa(reinterpret_cast<const sockaddr_in*>(each->ifa_addr)->sin_addr));
  }
  addresses.emplace_back(kLoopback);
  return addresses;
}

}  // namespace

EventServer::EventServer(bool is_remote, const std::string& remote_address)
    : listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  const std::string chosen = is_remote ? remote_address : kLoopback;
  addresses_ = chosen.empty() ? own_addresses() : Strings{chosen};
  sockaddr_in address{};
  address.sin_family = AF_INET;
  if (!chosen.empty() && inet_pton(AF_INET, chosen.c_str(), &address.sin_addr) != 1)
    throw InputError("GAMUT_ADDRESS: '" + printable(chosen) + "' is no IPv4 address");
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t length = sizeof address;
  if (bind(listener_.number(), generic, length) != 0 || listen(listener_.number(), SOMAXCONN) != 0 ||
      getsockname(listener_.number(), generic, &length) != 0) {
    throw SetupError(fmt::format("cannot listen on {}: {}", join(addresses_, ", "), std::strerror(errno)));
  }
  port_ = ntohs(address.sin_port);
  std::random_device random;
  token_ = fmt::format("{:08x}{:08x}{:08x}", random(), random(), random());
}

std::string EventServer::endpoint() const {
  return fmt::format("{}:{}:{}", join(addresses_, ","), port_, token_);
}

std::vector<int> EventServer::descriptors() const {
  std::vector<int> all{listener_.number()};
  for (const Peer& peer : peers_) all.push_back(peer.stream.descriptor());
  return all;
}

EventServer::News EventServer::read() {
  for (int accepted = 0; (accepted = accept4(listener_.number(), nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    peers_.push_back({Stream(Descriptor(accepted))});
  }
  News news;
  for (Connection connection = 0; connection < peers_.size(); ++connection) {
    Peer& peer = peers_[connection];
    if (!peer.stream.is_open()) continue;
    for (std::string& line : peer.stream.read_lines()) {
      if (peer.is_rank) {
        news.lines.emplace_back(connection, std::move(line));
      } else if (line == token_) {
        peer.is_rank = true;
      } else {
        peer.stream = Stream();
        break;
      }
    }
    if (peer.is_rank && !peer.stream.is_open()) news.closed.push_back(connection);
  }
  return news;
}

bool EventServer::has_open_connections() const {
  return std::ranges::any_of(peers_, [](const Peer& peer) { return peer.is_rank && peer.stream.is_open(); });
}

void EventServer::request_stop() const {
  tell_all(protocol::kBeginNoFurtherCase);
}

void EventServer::dismiss() const {
  tell_all(protocol::kExitNow);
}

void EventServer::tell_all(char request) const {
  for (const Peer& peer : peers_) send(peer.stream.descriptor(), &request, 1, MSG_NOSIGNAL);
}

}  // namespace gamut
