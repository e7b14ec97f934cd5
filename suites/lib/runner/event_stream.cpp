#include "suites/lib/runner/event_stream.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <system_error>
#include <utility>

#include "suites/lib/process/process_facts.h"
#include "suites/lib/runner/connection.h"

namespace gamut {
namespace {

// Returns the start of `text`, without the characters that JSON would have to escape.
template <std::size_t kSize>
std::array<char, kSize> plain_text(std::string_view text) {
  std::array<char, kSize> plain{};
  text = text.substr(0, kSize - 1);
  std::replace_copy_if(
      text.begin(), text.end(), plain.begin(),
      [](char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; }, '?');
  return plain;
}

std::string line_of(const nlohmann::json& event) {
  return event.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace

EventStream::EventStream(const std::string& endpoint) {
  const Endpoint harness = parse_endpoint(endpoint);
  socket_ = connect_to_harness(harness);
  write(harness.token + "\n");
  watcher_ = std::thread([this] { watch(); });
}

EventStream::~EventStream() {
  closing_ = true;
  shutdown(socket_, SHUT_RD);
  watcher_.join();
  close(socket_);
}

void EventStream::send(protocol::Event event, nlohmann::json fields) {
  fields["event"] = name(event);
  std::string line = line_of(fields);
  while (line.size() > protocol::kLongestEvent && !fields.value("text", "").empty()) {
    auto& text = fields["text"].get_ref<std::string&>();
    text.resize(text.size() / 2);
    line = line_of(fields);
  }
  write(line);
}

void EventStream::send_text(protocol::Event event, std::string_view text,
                            std::string_view function) const noexcept {
  std::array<char, 1000> line{};
  std::snprintf(line.data(), line.size(), "{\"event\":\"%s\",\"text\":\"%s\",\"function\":\"%s\"}\n",
                name(event), plain_text<700>(text).data(), plain_text<128>(function).data());
  write(line.data());
}

void EventStream::note_call(const protocol::MpiCall& call) {
  const std::string count = call.count ? std::to_string(*call.count) : "null";
  const std::size_t next = 1 - last_call_;
  std::snprintf(call_lines_[next].data(), call_lines_[next].size(),
                "{\"event\":\"%s\",\"call\":\"%s\",\"datatype\":\"%s\",\"count\":%s,\"operation\":\"%s\"}\n",
                name(protocol::Event::last_call), plain_text<100>(call.name).data(),
                plain_text<700>(call.datatype).data(), count.c_str(), plain_text<400>(call.operation).data());
  last_call_ = next;
}

void EventStream::send_last_call() const noexcept {
  write(call_lines_[last_call_].data());
}

void EventStream::report_shared_files() {
  const std::lock_guard lock(shared_files_mutex_);
  for (const std::string& path : mapped_files()) {
    if (path.rfind("/dev/shm/", 0) == 0 && shared_files_.insert(path).second)
      send(protocol::Event::shared_file, {{"text", path}});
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
    if (sent < 0 && errno != EINTR) exit_without_connection();
    line.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
  }
}

void EventStream::watch() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  // The thread looks often at first, while MPI_Init creates its files. Later it looks too seldom to disturb a
  // measurement.
  for (int wait_ms = 10;; wait_ms = std::min(wait_ms * 5 / 4, 1000)) {
    pollfd watched{socket_, POLLIN, 0};
    if (poll(&watched, 1, wait_ms) <= 0) {
      report_shared_files();
      continue;
    }
    char request = 0;
    if (recv(socket_, &request, 1, 0) <= 0) {
      if (closing_) return;
      exit_without_connection();
    }
    if (request == protocol::kExitNow) {
      send_last_call();
      _exit(EXIT_FAILURE);
    }
    stop_requested_ = true;
  }
}

void EventStream::exit_without_connection() noexcept {
  std::array<char, 100> line{};
  const int length = std::snprintf(line.data(), line.size(), "gamut: %s\n", protocol::kNoConnection.data());
  [[maybe_unused]] const ssize_t written =
      ::write(STDERR_FILENO, line.data(), static_cast<std::size_t>(length));
  _exit(EXIT_FAILURE);
}

}  // namespace gamut
