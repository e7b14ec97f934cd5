#include "suites/lib/process/descriptors.h"

#include <unistd.h>

#include <array>
#include <cstring>
#include <system_error>

namespace gamut {
namespace {

void require(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), "cannot pass a file descriptor");
}

// A socket message with room for one descriptor.
struct Envelope {
  Envelope() {
    header.msg_iov = &body;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();
  }

  char byte = 0;
  iovec body{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{};
};

}  // namespace

Mailbox::Mailbox() : socket_(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)) {
  address_.name.sun_family = AF_UNIX;
  address_.length = sizeof address_.name;
  auto* name = reinterpret_cast<sockaddr*>(&address_.name);
  // Binding to an empty name makes the kernel choose one.
  require(socket_ >= 0 && bind(socket_, name, sizeof(sa_family_t)) == 0 &&
          getsockname(socket_, name, &address_.length) == 0);
}

Mailbox::~Mailbox() {
  for (const int descriptor : taken_) close(descriptor);
  close(socket_);
}

void Mailbox::give(const Address& to, int descriptor) {
  Envelope envelope;
  envelope.header.msg_name = const_cast<sockaddr_un*>(&to.name);
  envelope.header.msg_namelen = to.length;
  cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header);
  rights->cmsg_len = CMSG_LEN(sizeof descriptor);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
  const Mailbox sender;
  require(sendmsg(sender.socket_, &envelope.header, 0) == 1);
  close(descriptor);
}

int Mailbox::take() {
  Envelope envelope;
  require(TEMP_FAILURE_RETRY(recvmsg(socket_, &envelope.header, MSG_CMSG_CLOEXEC)) == 1 &&
          envelope.header.msg_controllen != 0);
  std::memcpy(&taken_.emplace_back(), CMSG_DATA(CMSG_FIRSTHDR(&envelope.header)), sizeof(int));
  return taken_.back();
}

}  // namespace gamut
