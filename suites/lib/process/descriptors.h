#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <vector>

namespace gamut {

// Receives file descriptors from other processes of this node. Its socket has no name in the file system.
// Failures throw std::system_error.
class Mailbox {
 public:
  struct Address {
    sockaddr_un name;
    socklen_t length;
  };

  Mailbox();
  ~Mailbox();
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;

  const Address& address() const { return address_; }

  // Sends the descriptor, and closes this process's copy.
  static void give(const Address& to, int descriptor);
  // Waits for the next descriptor, which stays open for as long as the mailbox lives.
  int take();

 private:
  Address address_{};
  int socket_;
  std::vector<int> taken_;
};

}  // namespace gamut
