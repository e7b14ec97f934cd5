#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>

#include "kernels/device.h"
#include "softgpu/control.h"
#include "suites/support/world.h"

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
  void passed_barrier();
  void begin(const std::string& name);
  void failure(const std::string& text, bool fatal);
  // The first reason for a case counts.
  void skipped(const Skip& skip);
  // The case is not hanging. Cheap enough to call for every message.
  void progress();
  void metric(const std::string& name, double value);
  void fact(const std::string& name, const std::string& text);
  void output(const std::string& file);
  void end();
  void finalizing();
  void finalized();

 private:
  std::unique_ptr<EventStream> events_;
  bool any_blocked_ = false;
  bool case_skipped_ = false;
  SoftgpuTraffic traffic_at_begin_{};
  std::map<std::string, double> metrics_;
  std::chrono::steady_clock::time_point last_progress_;
};

}  // namespace gamut
