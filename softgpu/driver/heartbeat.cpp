#include "driver/heartbeat.h"

#include <unistd.h>

#include "driver/state.h"
#include "driver/threads.h"

namespace softgpu {

void Heartbeat::kernel_started() {
  ++running_;
  if (!std::exchange(has_thread_, true)) start_thread([this] { beat(); });
}

void Heartbeat::beat() {
  for (;;) {
    std::this_thread::sleep_for(std::chrono::seconds(1));
    const Call call;
    const bool has_spun = std::exchange(has_spun_, false);
    if (running_ > 0 && !has_spun && !is_stopped_) tell(kSoftgpuBusy, std::to_string(getpid()).c_str());
  }
}

}  // namespace softgpu
