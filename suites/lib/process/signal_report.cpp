#include "suites/lib/process/signal_report.h"

#include <dlfcn.h>
#include <execinfo.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <string_view>

// The process is about to die, so the handler risks dladdr and snprintf. It allocates nothing.
namespace gamut {
namespace {

// These are global because a signal handler takes no argument of ours.
std::array<struct sigaction, NSIG> earlier_handlers;
void (*report_signal)(const FatalSignal&) = nullptr;

const char* describe_signal(int signal, const siginfo_t& info) {
  switch (signal) {
    case SIGSEGV:
      // The CPU gets SEGV_ACCERR when it touches a GPU's memory.
      return info.si_code == SEGV_ACCERR ? "segmentation fault, invalid permissions" : "segmentation fault";
    case SIGBUS:
      return "bus error";
    case SIGILL:
      return "illegal instruction";
    case SIGFPE:
      return "arithmetic exception";
    default:
      return "abort";
  }
}

bool begins_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

struct CrashSite {
  const char* function = nullptr;
  const char* library = "";
  const char* mpi_call = nullptr;
};

// The C library's frames are passed over, since memcpy and abort only do what their caller asked.
CrashSite find_crash_site() {
  std::array<void*, 64> frames{};
  const int depth = backtrace(frames.data(), frames.size());
  CrashSite site;
  for (int i = 0; i < depth; ++i) {
    Dl_info info{};
    if (dladdr(frames[i], &info) == 0 || info.dli_fname == nullptr || info.dli_sname == nullptr) continue;
    const char* slash = std::strrchr(info.dli_fname, '/');
    const char* library = slash != nullptr ? slash + 1 : info.dli_fname;
    if (begins_with(library, "libc.so") || begins_with(library, "libpthread.so")) continue;
    const char* function = info.dli_sname;
    if (begins_with(function, "PMPI_")) ++function;
    if (site.function == nullptr) site = {function, library};
    if (begins_with(function, "MPI_")) site.mpi_call = function;
  }
  return site;
}

FatalSignal describe_crash(int signal, const siginfo_t& info) {
  const CrashSite site = find_crash_site();
  const bool is_below_call = site.mpi_call != nullptr && site.mpi_call != site.function;
  FatalSignal fatal;
  std::array<char, 300> place{};
  if (site.function != nullptr) {
    std::snprintf(fatal.function.data(), fatal.function.size(), "%s", site.function);
    std::snprintf(place.data(), place.size(), " in %.120s (%.60s)%s%.60s", site.function, site.library,
                  is_below_call ? ", under " : "", is_below_call ? site.mpi_call : "");
  }
  std::snprintf(fatal.text.data(), fatal.text.size(), "signal %d (%s)%s", signal,
                describe_signal(signal, info), place.data());
  return fatal;
}

void on_fatal_signal(int signal, siginfo_t* info, void* /*context*/) {
  sigaction(signal, &earlier_handlers.at(signal), nullptr);
  report_signal(describe_crash(signal, *info));
  // After a bad access, the instruction runs again and raises the signal by itself.
  const bool was_sent = info->si_code <= 0;
  if (was_sent) raise(signal);
}

}  // namespace

void report_fatal_signals(void (*report)(const FatalSignal&)) {
  report_signal = report;
  // The first backtrace loads the unwinder, which a signal handler must not do.
  void* frame = nullptr;
  backtrace(&frame, 1);
  struct sigaction action {};
  action.sa_sigaction = on_fatal_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT})
    sigaction(signal, &action, &earlier_handlers.at(signal));
}

}  // namespace gamut
