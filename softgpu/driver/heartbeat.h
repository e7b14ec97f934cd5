// Sends a notice each second in which a kernel is being compiled or run, so that nobody takes the process for
// hung. A kernel that only spins sends none. The caller holds the driver's lock.
#pragma once

namespace softgpu {

class Heartbeat {
 public:
  void kernel_started();
  void kernel_finished() { --running_; }
  void note_spinning() { has_spun_ = true; }
  void stop() { is_stopped_ = true; }

 private:
  [[noreturn]] void beat();

  int running_ = 0;
  bool has_spun_ = false;
  bool has_thread_ = false;
  bool is_stopped_ = false;
};

}  // namespace softgpu
