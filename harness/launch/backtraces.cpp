#include "harness/launch/backtraces.h"

#include "harness/launch/descendants.h"
#include "harness/support/regex.h"

namespace gamut {
namespace {

constexpr int kMostBacktraces = 4;
constexpr Seconds kTimeToAttach{15};

std::string backtrace_of(pid_t process) try {
  const Captured gdb = capture(
      {{"gdb", "-nx", "-batch", "-iex", "set auto-load off", "-p", std::to_string(process), "-ex", "bt 16"},
       {{"DEBUGINFOD_URLS", ""}}},
      kTimeToAttach);
  const Regex frame(R"(^#\d+ +(?:0x\w+ in )?([A-Za-z_][^ (]*))");
  const Regex library(R"(^#\d+ .* from \S*/(\S+)$)");
  Strings functions;
  for (const std::string& line : split(printable(gdb.out), '\n')) {
    const std::string function = frame.capture(line).value_or(library.capture(line).value_or(""));
    if (function.starts_with("gamut::")) break;
    if (!function.empty() && (functions.empty() || functions.back() != function))
      functions.push_back(function);
  }
  return join(functions, " < ");
} catch (const std::exception&) {
  return "";
}

}  // namespace

void take_backtraces(Transcript& transcript) {
  if (!find_program("gdb")) return;
  int taken = 0;
  for (auto& [connection, process] : transcript.processes) {
    if (process.space == own_process_space() && !transcript.finalized.contains(connection) &&
        taken++ < kMostBacktraces)
      process.backtrace = backtrace_of(process.id);
  }
}

}  // namespace gamut
