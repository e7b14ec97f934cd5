// What a rank tells the harness. Both sides include this file. docs/architecture.md says when each event is
// sent.
//
// A rank connects over TCP, sends the launch's token on a line, and then sends one JSON object a line. The
// member "event" names the event. The other members stand beside each event below.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gamut::protocol {

// Raise this with any change here. The harness blocks a suite that was built with another version.
constexpr int kVersion = 2;

// In bytes, with the newline. A rank shortens the text of a longer event.
constexpr std::size_t kLongestEvent = 60000;

enum class Event {
  started,      // protocol, device, gpus, gpu, host, process, process_space, rank, locked_memory, libmpi
  ready,        // rank, size, host, file_system, device, gpu, gpus, library_version, versions, foreign_cuda,
                // and claims_cuda if the MPI can be asked
  libraries,    // files: some that the rank has loaded
  barrier,      //
  begin,        // text: the case's name
  progress,     //
  failure,      // kind, text, fatal, and the members of MpiCall
  skip,         // text, blocked
  fact,         // name, text
  output,       // text: the name of a file that the case begins to write
  end,          // outcome, failures: how many this rank sent for the case; ipc_bytes, staged_bytes, metrics
  finalizing,   //
  finalized,    //
  shared_file,  // text
  signal,       // text: the signal that is ending the rank, and where it struck; function
  last_call,    // the members of MpiCall, from a rank that ends within a case
  unmodelled,   // text. This and the next four are softgpu's.
  fault,        // text
  note,         // text
  misuse,       // text
  kernel,       // text
};
inline constexpr std::array kEventNames{
    "started", "ready",     "libraries",  "barrier", "begin",      "progress",  "failure",
    "skip",    "fact",      "output",     "end",     "finalizing", "finalized", "shared_file",
    "signal",  "last_call", "unmodelled", "fault",   "note",       "misuse",    "kernel"};

// How a case ended on one rank.
enum class Outcome { passed, failed, skipped };
inline constexpr std::array kOutcomeNames{"passed", "failed", "skipped"};

// A rank reports the first four kinds. The harness sees the others from outside.
enum class FailureKind { wrong_data, wrong_status, error, check, misuse, crash, hang, printed_error };
inline constexpr std::array kFailureKindNames{"wrong_data", "wrong_status", "error", "check",
                                              "misuse",     "crash",        "hang",  "printed_error"};

// The call that a case was testing. What the case does not say is empty.
struct MpiCall {
  std::string name{};
  std::string datatype{};
  std::optional<std::int64_t> count{};
  std::string operation{};
};

// The harness sends these single bytes.
constexpr char kBeginNoFurtherCase = 's';
constexpr char kExitNow = 'q';

// A rank prints this if its connection fails, so that the harness does not blame the MPI for the rank's end.
constexpr std::string_view kNoConnection = "this rank has no connection to Gamut's harness";

inline const char* name(Event event) {
  return kEventNames.at(static_cast<std::size_t>(event));
}
inline const char* name(Outcome outcome) {
  return kOutcomeNames.at(static_cast<std::size_t>(outcome));
}
inline const char* name(FailureKind kind) {
  return kFailureKindNames.at(static_cast<std::size_t>(kind));
}

// The value that has this name in one of the lists above.
template <typename Enum, std::size_t kSize>
std::optional<Enum> named(const std::array<const char*, kSize>& names, std::string_view word) {
  for (std::size_t i = 0; i < kSize; ++i) {
    if (word == names[i]) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace gamut::protocol
