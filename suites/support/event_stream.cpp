#include "suites/support/event_stream.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <sstream>
#include <system_error>
#include <utility>

#include "suites/support/process_facts.h"

namespace gamut {
namespace {

int connect_to(const std::string& hosts, int port) {
  std::istringstream list(hosts);
  for (std::string host; std::getline(list, host, ',');) {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_port = htons(static_cast<std::uint16_t>(port));
    const int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    // A network that this node is not on may never answer.
    timeval limit{list.eof() ? 0 : 2, 0};
    setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    if (inet_pton(AF_INET, host.c_str(), &address.sin_addr) == 1 &&
        connect(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) {
      limit = {};
      setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
      const int on = 1;
      setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
      return descriptor;
    }
    close(descriptor);
  }
  throw std::system_error(
      errno, std::generic_category(),
      "cannot reach the harness at " + hosts + " (GAMUT_ADDRESS chooses another address)");
}

}  // namespace

EventStream::EventStream(const std::string& endpoint) {
  std::istringstream fields(endpoint);
  std::string host;
  int port = 0;
  std::string token;
  std::getline(fields, host, ':') >> port;
  fields.ignore() >> token;
  socket_ = connect_to(host, port);
  write(token + "\n");
  watcher_ = std::thread([this] { watch(); });
}

EventStream::~EventStream() {
  closing_ = true;
  shutdown(socket_, SHUT_RD);
  watcher_.join();
  close(socket_);
}

void EventStream::send(const char* event, nlohmann::json fields) {
  fields["event"] = event;
  write(fields.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

void EventStream::send_text(const char* event, std::string_view text) const noexcept {
  std::array<char, 700> plain{};
  text = text.substr(0, plain.size() - 1);
  std::replace_copy_if(
      text.begin(), text.end(), plain.begin(),
      [](char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; }, '?');
  std::array<char, 800> line{};
  std::snprintf(line.data(), line.size(), "{\"event\":\"%s\",\"text\":\"%s\"}\n", event, plain.data());
  write(line.data());
}

void EventStream::report_shared_files() {
  const std::lock_guard lock(shared_files_mutex_);
  for (const std::string& path : mapped_files()) {
    if (path.rfind("/dev/shm/", 0) == 0 && shared_files_.insert(path).second)
      send("shared_file", {{"text", path}});
  }
}

void EventStream::report_new_shared_files() {
  std::error_code ignored;
  std::set<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator("/dev/shm", ignored))
    files.insert(entry.path().filename());
  if (!std::includes(files_at_last_look_.begin(), files_at_last_look_.end(), files.begin(), files.end()))
    report_shared_files();
  files_at_last_look_ = std::move(files);
}

// One call for each line keeps the lines of different threads apart.
void EventStream::write(std::string_view line) const noexcept {
  while (!line.empty()) {
    const ssize_t sent = ::send(socket_, line.data(), line.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    line.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
  }
}

void EventStream::watch() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  // Often at first, while MPI_Init creates its files, and later too seldom to disturb a measurement.
  for (int wait_ms = 10;; wait_ms = std::min(wait_ms * 5 / 4, 1000)) {
    pollfd watched{socket_, POLLIN, 0};
    if (poll(&watched, 1, wait_ms) <= 0) {
      report_shared_files();
      continue;
    }
    char request = 0;
    if (recv(socket_, &request, 1, 0) > 0) {
      stop_requested_ = true;
    } else if (closing_) {
      return;
    } else {
      _exit(EXIT_FAILURE);
    }
  }
}

}  // namespace gamut
