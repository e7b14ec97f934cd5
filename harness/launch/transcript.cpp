#include "harness/launch/transcript.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace gamut {
namespace {

using nlohmann::json;

constexpr int kMostLikeLines = 8;
constexpr std::size_t kMostLines = 20000;
constexpr std::size_t kLongestLine = 1000;

RankFacts read_facts(const json& event) {
  RankFacts facts;
  event.at("rank").get_to(facts.rank);
  event.at("size").get_to(facts.world_size);
  event.at("host").get_to(facts.host);
  facts.file_system = event.value("file_system", "");
  event.at("device").get_to(facts.device);
  event.at("gpu").get_to(facts.gpu);
  event.at("library_version").get_to(facts.library_version);
  event.at("foreign_cuda").get_to(facts.foreign_cuda);
  event.at("versions").get_to(facts.versions);
  facts.libraries = event.value("libraries", facts.libraries);
  if (event.contains("claims_cuda")) facts.claims_cuda = event.at("claims_cuda").get<bool>();
  return facts;
}

std::optional<Stage> stage_after(const std::string& kind) {
  constexpr std::array kEvents{"started", "ready", "barrier", "finalizing", "finalized"};
  const auto* event = std::ranges::find(kEvents, kind);
  return event == kEvents.end() ? std::nullopt : std::optional(static_cast<Stage>(event - kEvents.begin()));
}

void end_case(CaseTrace& trace, Connection from, const json& event) {
  trace.ipc_bytes += event.at("ipc_bytes").get<std::uint64_t>();
  trace.staged_bytes += event.at("staged_bytes").get<std::uint64_t>();
  for (const auto& [metric, value] : event.at("metrics").items()) {
    if (value.is_number()) trace.metrics[metric] = value.get<double>();
  }
  trace.ended.insert(from);
}

}  // namespace

bool Transcript::add_event(Connection from, const std::string& line) try {
  const json event = json::parse(line);
  const std::string kind = event.at("event");
  const std::string text = printable(event.value("text", ""));
  std::size_t& begun = cases_begun_[from];
  CaseTrace* current =
      begun == 0 || cases.at(begun - 1).ended.contains(from) ? nullptr : &cases.at(begun - 1);

  if (kind == "shared_file") {
    shared_files.insert(text);
    return false;
  }
  if (kind == "note" && is_strike(text)) strikes.insert(text);
  if (kind == "misuse") {
    Strings& misuses = current != nullptr ? current->failures : stray_failures;
    if (misuses.size() < kMostLikeLines) misuses.push_back(rank_name(from) + ": " + text);
    if (current != nullptr) current->did_harm = true;
    return false;
  }
  if (kind == "kernel") {
    current != nullptr ? current->refused_kernels.insert(text) : unmodelled.insert("the kernel " + text);
    return false;
  }
  if (kind == "unmodelled") {
    unmodelled.insert(text);
    if (current != nullptr) current->unmodelled.insert(text);
    return false;
  }
  // Slurm wakes a stopped rank in order to cancel it. How far it then gets does not undo the hang.
  if (ending == Ending::no_progress && (kind == "begin" || kind == "end" || stage_after(kind))) return false;
  if (const auto stage = stage_after(kind)) last_to_reach[processes[from].stage = *stage] = Clock::now();
  if (kind == "barrier") return true;
  if (kind == "started") {
    processes[from] = {printable(event.value("host", "")), printable(event.value("rank", "")),
                       event.value("process", 0), event.value("process_space", ""),
                       event.value("locked_memory", UINT64_MAX)};
    event.at("device").get_to(device);
    gpus = event.value("gpus", 0U);
    if (gpus == 0) why_no_gpu = event.value("gpu", "");
    libmpis.insert(event.at("libmpi").get<std::string>());
  } else if (kind == "ready") {
    ranks[from] = read_facts(event);
    // A rank may look for its device only now.
    device = ranks[from].device;
    gpus = event.value("gpus", gpus);
  } else if (kind == "begin") {
    if (begun++ < cases.size()) return true;
    CaseTrace& trace = cases.emplace_back();
    trace.name = text;
    trace.began = Clock::now();
    trace.unmodelled = unmodelled;
    trace.notes = strikes;  // a stack may remember a refusal
    return true;            // `current` may have moved
  } else if (kind == "finalizing") {
    finalizing = true;
  } else if (kind == "finalized") {
    finalized.insert(from);
  } else if (current == nullptr) {
    if (kind == "failure") stray_failures.push_back(rank_name(from) + ": " + text);
    return false;
  } else if (kind == "failure") {
    current->failures.push_back(rank_name(from) + ": " + text);
    (event.at("fatal").get<bool>() ? current->gave_up : current->did_harm) = true;
  } else if (kind == "fault") {
    current->faults.push_back(rank_name(from) + ": " + text);
    current->did_harm = true;
  } else if (kind == "note") {
    current->notes.insert(text);
    return false;
  } else if (kind == "fact") {
    current->facts[event.at("name")] = text;
  } else if (kind == "output") {
    current->output = OutputFile{text};
  } else if (kind == "skip") {
    current->skip_reason = text.empty() ? "skipped" : text;
    current->skip_is_blocked = current->skip_is_blocked || event.at("blocked").get<bool>();
  } else if (kind == "end") {
    end_case(*current, from, event);
  }
  if (current != nullptr) current->duration = Clock::now() - current->began;
  return true;
} catch (const json::exception&) {
  return false;  // cut short by the rank's death; what it would have said is missing, and is judged as that
}

void Transcript::add_output(const std::string& line, bool is_error) {
  if (output.size() >= (is_error ? 2 * kMostLines : kMostLines)) return;
  const std::string text = printable(std::string_view(line).substr(0, kLongestLine));
  if (++like_lines_[{phase(), line_shape(text)}] <= kMostLikeLines)
    output.push_back({text, phase(), is_error});
}

bool Transcript::has_stacks() const {
  return std::ranges::any_of(processes, [](const auto& entry) { return !entry.second.stack.empty(); });
}

int Transcript::phase() const {
  return finalizing ? kFinish : static_cast<int>(cases.size()) - 1;
}

std::string Transcript::rank_name(Connection connection) const {
  return ranks.contains(connection) ? "rank " + std::to_string(ranks.at(connection).rank) : "a rank";
}

Strings Transcript::output_from(int first_phase, int last_phase) const {
  Strings lines;
  for (const OutputLine& line : output) {
    if (line.phase >= first_phase && line.phase <= last_phase) lines.push_back(line.text);
  }
  return lines;
}

bool is_strike(std::string_view note) {
  return note.starts_with("softgpu: the fault ");
}

std::string line_shape(std::string_view line) {
  const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0; };
  const auto is_digit = [](unsigned char c) { return std::isdigit(c) != 0; };
  std::string shape;
  for (const auto* start = line.begin(); start != line.end();) {
    const auto* end = std::max(std::find_if_not(start, line.end(), is_word), start + 1);
    shape += std::any_of(start, end, is_digit) ? std::string_view("#") : std::string_view(start, end);
    start = end;
  }
  return shape;
}

}  // namespace gamut
