#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <nlohmann/json_fwd.hpp>
#include <set>
#include <string>
#include <string_view>
#include <thread>

#include "suites/support/protocol.h"

namespace gamut {

// This rank's own connection to the harness: one JSON object a line, as protocol.h describes.
// A thread watches it, and ends the process as soon as the harness has gone.
class EventStream {
 public:
  // connection.h describes `endpoint`.
  explicit EventStream(const std::string& endpoint);
  ~EventStream();
  EventStream(const EventStream&) = delete;
  EventStream& operator=(const EventStream&) = delete;

  void send(protocol::Event event, nlohmann::json fields);
  // A signal handler may call this. Characters that JSON would have to escape become '?'.
  void send_text(protocol::Event event, std::string_view text, std::string_view function = "") const noexcept;

  // Most calls succeed, so a call is only noted here. It is sent if the rank ends within the case.
  void note_call(const protocol::MpiCall& call);
  // A signal handler may call this.
  void send_last_call() const noexcept;

  // Tells the harness which files in /dev/shm this process has mapped, so that it can remove them after a
  // crash.
  void report_shared_files();
  // Does so only if a file has appeared since the last call, because reading the process's memory map takes
  // longer than a small case.
  void report_new_shared_files();

  // Is true once the harness has asked that no further case begin.
  bool stop_requested() const { return stop_requested_; }

 private:
  void write(std::string_view line) const noexcept;
  void watch();
  [[noreturn]] static void exit_without_connection() noexcept;

  int socket_ = -1;
  // The two buffers take turns, so that a dying rank never sends a half-written line.
  std::array<std::array<char, 1500>, 2> call_lines_{};
  std::atomic<std::size_t> last_call_{0};
  std::mutex shared_files_mutex_;
  std::set<std::string> shared_files_;
  std::set<std::string> files_at_last_look_;
  std::atomic<bool> stop_requested_{false};
  std::atomic<bool> closing_{false};
  std::thread watcher_;
};

}  // namespace gamut
