#include "suites/support/reporter.h"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <utility>

#include "kernels/softgpu_lookup.h"
#include "suites/support/event_stream.h"
#include "suites/support/process_facts.h"

namespace gamut {
namespace {

using nlohmann::json;

constexpr std::chrono::milliseconds kProgressInterval{200};

// softgpu calls its observer from a signal handler, with no argument of ours.
std::atomic<const EventStream*> observed_stream{nullptr};

void forward_notice(SoftgpuNotice notice, const char* text) {
  constexpr std::array kEvents{"unmodelled", "fault", "note", "misuse", "kernel"};
  if (const EventStream* stream = observed_stream) stream->send_text(kEvents[notice], text);
}

SoftgpuTraffic traffic() {
  const auto read = GAMUT_SOFTGPU(softgpuTraffic);
  return read != nullptr ? read() : SoftgpuTraffic{};
}

const char* name(DeviceKind kind) {
  if (kind == DeviceKind::none) return "none";
  return kind == DeviceKind::soft ? "soft" : "cuda";
}

}  // namespace

Reporter::Reporter() {
  const char* endpoint = std::getenv("GAMUT_EVENTS");
  if (endpoint == nullptr) return;
  events_ = std::make_unique<EventStream>(endpoint);
  observed_stream = events_.get();
  if (const auto set_observer = GAMUT_SOFTGPU(softgpuSetObserver)) set_observer(forward_notice);
}

Reporter::~Reporter() {
  observed_stream = nullptr;
}

bool Reporter::stop_requested() const {
  return events_ && events_->stop_requested();
}

void Reporter::started(const Device& device) {
  rlimit locked{};
  getrlimit(RLIMIT_MEMLOCK, &locked);
  if (events_)
    events_->send("started", {{"device", name(device.kind)},
                              {"gpus", device.count},
                              {"host", host_name()},
                              {"process", getpid()},
                              {"process_space", process_space()},
                              {"rank", variable_named_by("GAMUT_RANK_BY")},
                              {"locked_memory", locked.rlim_cur},
                              {"gpu", device.identity},
                              {"libmpi", library_of(dlsym(RTLD_DEFAULT, "PMPI_Init"))}});
}

void Reporter::ready(const World::Facts& world, const Device& device) {
  if (!events_) return;
  events_->report_shared_files();
  json facts{{"rank", world.rank},
             {"size", world.size},
             {"host", host_name()},
             {"file_system", file_system_here()},
             {"device", name(device.kind)},
             {"gpu", device.identity},
             {"gpus", device.count},
             {"library_version", world.library_version},
             {"versions", library_versions()},
             {"libraries", library_files()},
             {"foreign_cuda", foreign_cuda_library()}};
  if (world.claims_cuda) facts["claims_cuda"] = *world.claims_cuda;
  events_->send("ready", facts);
}

void Reporter::passed_barrier() {
  if (events_) events_->send("barrier", {});
}

void Reporter::begin(const std::string& name) {
  metrics_.clear();
  case_skipped_ = false;
  traffic_at_begin_ = traffic();
  if (events_) events_->send("begin", {{"text", name}});
}

void Reporter::failure(const std::string& text, bool fatal) {
  if (events_) events_->send("failure", {{"text", text}, {"fatal", fatal}});
}

void Reporter::skipped(const Skip& skip) {
  if (std::exchange(case_skipped_, true)) return;
  any_blocked_ = any_blocked_ || skip.verdict == Skip::blocked;
  if (events_) events_->send("skip", {{"text", skip.reason}, {"blocked", skip.verdict == Skip::blocked}});
}

void Reporter::progress() {
  const auto now = std::chrono::steady_clock::now();
  if (!events_ || now - last_progress_ < kProgressInterval) return;
  last_progress_ = now;
  events_->send("progress", {});
}

void Reporter::metric(const std::string& name, double value) {
  metrics_[name] = value;
  testing::Test::RecordProperty(name, std::to_string(value));
  if (!events_) std::printf("%s = %.4g\n", name.c_str(), value);
}

void Reporter::fact(const std::string& name, const std::string& text) {
  testing::Test::RecordProperty(name, text);
  events_ ? events_->send("fact", {{"name", name}, {"text", text}})
          : static_cast<void>(std::printf("%s = %s\n", name.c_str(), text.c_str()));
}

void Reporter::output(const std::string& file) {
  if (events_) events_->send("output", {{"text", file}});
}

void Reporter::end() {
  if (!events_) return;
  const SoftgpuTraffic now = traffic();
  events_->report_new_shared_files();
  events_->send("end", {{"ipc_bytes", now.ipc_bytes - traffic_at_begin_.ipc_bytes},
                        {"staged_bytes", now.staged_bytes - traffic_at_begin_.staged_bytes},
                        {"metrics", metrics_}});
}

void Reporter::finalizing() {
  if (events_) events_->send("finalizing", {});
}

void Reporter::finalized() {
  if (events_) events_->send("finalized", {});
}

}  // namespace gamut
