#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "kernels/device.h"
#include "softgpu/control.h"
#include "suites/lib/runner/world.h"
#include "suites/support/protocol.h"

namespace gamut {

class EventStream;

// Why a case was not run. Only a missing ability is `unsupported`.
struct Skip {
  enum Verdict { unsupported, blocked } verdict;
  std::string reason;
};

// Tells the harness what this rank does, as it happens. Without a harness it says nothing.
class Reporter {
 public:
  Reporter();
  ~Reporter();
  Reporter(const Reporter&) = delete;
  Reporter& operator=(const Reporter&) = delete;

  bool has_harness() const { return events_ != nullptr; }
  bool stop_requested() const;
  bool any_blocked() const { return any_blocked_; }

  void started(const Device& device);
  void ready(const World::Facts& world, const Device& device);
  // After MPI_Init, so that the handlers which the MPI installs come second.
  void watch_for_crashes() const;
  void passed_barrier();
  // `call` is the one under test, or "".
  void begin(const std::string& name, const std::string& call);
  // The failures that follow are this call's. Without a name, it is the call under test.
  void testing(protocol::MpiCall call);
  void failure(protocol::FailureKind kind, const std::string& text, bool fatal);
  // The first reason for a case counts.
  void skipped(const Skip& skip);
  // The case is not hanging. Cheap enough to call for every message.
  void progress();
  void metric(const std::string& name, double value);
  void fact(const std::string& name, const std::string& text);
  void output(const std::string& file);
  void end(protocol::Outcome outcome);
  void finalizing();
  void finalized();

 private:
  void report_new_libraries();

  std::unique_ptr<EventStream> events_;
  std::set<std::string> libraries_;
  std::mutex call_mutex_;  // a case may have several threads
  std::string call_under_test_;
  protocol::MpiCall call_;
  std::size_t failures_sent_ = 0;
  bool any_blocked_ = false;
  bool case_skipped_ = false;
  SoftgpuTraffic traffic_at_begin_{};
  std::map<std::string, double> metrics_;
  std::chrono::steady_clock::time_point last_progress_;
};

}  // namespace gamut
