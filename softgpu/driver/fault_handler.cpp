#include "driver/fault_handler.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "driver/state.h"

// The process is about to die, so the handler risks dladdr and snprintf. It allocates nothing.
namespace softgpu {
namespace {

using Text = std::array<char, 256>;

struct sigaction displaced_handler;

Text describe_address(Address address, bool& was_freed) {
  Text text{"memory that is not allocated"};
  std::unique_lock lock(driver().mutex, std::defer_lock);
  for (int tries = 0; tries < 1000 && !lock.try_lock(); ++tries) usleep(1000);
  if (!lock) return Text{"an allocation that another thread kept from being looked up"};
  const Allocations& allocations = driver().machine->allocations;
  if (const AllocationPtr& allocation = allocations.containing(address)) {
    std::snprintf(text.data(), text.size(), "byte %zu of %s",
                  static_cast<std::size_t>(address - allocation->start), allocation->label().data());
  } else if (const char* freed = allocations.label_of_freed(address)) {
    std::snprintf(text.data(), text.size(), "a freed address, last that of %s", freed);
    was_freed = true;
  }
  return text;
}

// The faulting instruction is usually in memcpy; its caller is the one to name.
Text describe_culprit() {
  std::array<void*, 32> frames{};
  const int depth = backtrace(frames.data(), frames.size());
  Text text{"unknown code"};
  for (int i = 0; i < depth; ++i) {
    Dl_info info{};
    if (dladdr(frames[i], &info) == 0 || info.dli_fname == nullptr) continue;
    const char* slash = std::strrchr(info.dli_fname, '/');
    const char* library = slash != nullptr ? slash + 1 : info.dli_fname;
    const auto is = [library](const char* name) {
      return std::strncmp(library, name, std::strlen(name)) == 0;
    };
    if (is("libcuda.so") || is("libc.so") || is("libpthread.so") || is("linux-vdso") || is("libasan.so") ||
        is("libtsan.so"))
      continue;
    const bool named = info.dli_sname != nullptr;
    std::snprintf(text.data(), text.size(), "%s%s%s", named ? info.dli_sname : "", named ? " in " : "",
                  library);
    break;
  }
  return text;
}

void report(Address address) {
  std::array<char, 640> text{};
  bool was_freed = false;
  const Text place = describe_address(address, was_freed);
  std::snprintf(text.data(), text.size(), "softgpu: %s: %s accessed %s",
                was_freed ? "use after free" : "host code touched device memory", describe_culprit().data(),
                place.data());
  tell(kSoftgpuFault, text.data());
}

void on_fault(int signal, siginfo_t* info, void* /*context*/) {
  const bool from_instruction = info->si_code > 0;
  const auto address = reinterpret_cast<Address>(info->si_addr);
  struct sigaction next {};
  next.sa_handler = SIG_DFL;
  if (from_instruction && driver().machine->is_device_address(address)) {
    report(address);
  } else {
    std::swap(next, displaced_handler);  // only once: it may hand the signal back
  }
  sigaction(signal, &next, nullptr);
  if (!from_instruction) raise(signal);  // an instruction faults again by itself
}

}  // namespace

void arm_fault_handler() {
  struct sigaction ours {};
  ours.sa_sigaction = on_fault;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
  struct sigaction previous {};
  sigaction(SIGSEGV, &ours, &previous);
  if (previous.sa_sigaction == on_fault) return;
  displaced_handler = previous;
  void* frame = nullptr;
  backtrace(&frame, 1);  // loads the unwinder now, which a signal handler must not do
}

}  // namespace softgpu
