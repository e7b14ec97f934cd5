#pragma once

#include "harness/launch/transcript.h"

namespace gamut {

// This variable names the one address at which ranks reach this node.
constexpr const char* kEventAddress = "GAMUT_ADDRESS";
constexpr const char* kLoopback = "127.0.0.1";

// Takes one connection from each rank. A connection counts once it has sent the launch's token.
class EventServer {
 public:
  struct News {
    std::vector<std::pair<Connection, std::string>> lines;
    std::vector<Connection> closed;
  };

  // Local ranks get loopback. Remote ranks get `remote_address`, or every address if that is empty.
  explicit EventServer(bool is_remote = false, const std::string& remote_address = "");

  std::string endpoint() const;

  std::vector<int> descriptors() const;
  News read();
  bool has_open_connections() const;

  void request_stop() const;
  // Makes the ranks exit at once. What they have sent can still be read.
  void dismiss() const;

 private:
  struct Peer {
    Stream stream;
    bool is_rank = false;
  };

  void tell_all(char request) const;

  Descriptor listener_;
  Strings addresses_;
  int port_ = 0;
  std::string token_;
  std::vector<Peer> peers_;
};

}  // namespace gamut
