#pragma once

#include <fmt/format.h>

#include <csignal>

#include "harness/launch/transcript.h"
#include "harness/plan/plan.h"

namespace gamut {

// Writes the events of two ranks into a transcript, for orders of events that real ranks give only by chance.
struct FakeRanks {
  static constexpr const char* kEnd = R"({"event":"end","ipc_bytes":0,"staged_bytes":0,"metrics":{}})";

  static Configuration configuration() {
    Configuration soft;
    soft.device = "soft";
    return soft;
  }

  FakeRanks() {
    transcript.ranks_launched = 2;
    all(R"({"event":"started","device":"soft","libmpi":""})");
    for (const Connection rank : {0, 1}) {
      transcript.add_event(
          rank, fmt::format(R"({{"event":"ready","rank":{},"size":2,"host":"h","device":"soft","gpu":"g",)"
                            R"("library_version":"","foreign_cuda":"","versions":{{}}}})",
                            rank));
    }
  }

  void all(const std::string& event) {
    for (const Connection rank : {0, 1}) transcript.add_event(rank, event);
  }
  void begin(const std::string& name) { all(R"({"event":"begin","text":")" + name + "\"}"); }
  void finalize() {
    all(R"({"event":"finalizing"})");
    all(R"({"event":"finalized"})");
  }
  void die() {
    transcript.ending = Ending::rank_died;
    transcript.first_to_die = 1;
  }

  Transcript transcript;
};

}  // namespace gamut
