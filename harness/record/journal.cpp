#include "harness/record/journal.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "harness/support/errors.h"
#include "harness/support/json_secrets.h"

namespace gamut {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Traffic, ipc_bytes, staged_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TriedWay, environment, verdict)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KnownDefectsSeen, ids, reason, intermittent, inherited)

void to_json(nlohmann::json& json, const Failure& failure) {
  json = {{"kind", failure.kind},
          {"rank", failure.rank.value_or(-1)},
          {"text", failure.text},
          {"call", failure.call.name},
          {"datatype", failure.call.datatype},
          {"count", failure.call.count.value_or(-1)},
          {"operation", failure.call.operation},
          {"function", failure.function},
          {"is_fatal", failure.is_fatal},
          {"known_defect", failure.known_defect},
          {"reports_fault", failure.reports_fault}};
}

void from_json(const nlohmann::json& json, Failure& failure) {
  json.at("kind").get_to(failure.kind);
  if (const int rank = json.at("rank"); rank >= 0) failure.rank = rank;
  json.at("text").get_to(failure.text);
  json.at("call").get_to(failure.call.name);
  json.at("datatype").get_to(failure.call.datatype);
  if (const std::int64_t count = json.at("count"); count >= 0) failure.call.count = count;
  json.at("operation").get_to(failure.call.operation);
  json.at("function").get_to(failure.function);
  json.at("is_fatal").get_to(failure.is_fatal);
  json.at("known_defect").get_to(failure.known_defect);
  json.at("reports_fault").get_to(failure.reports_fault);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseResult, name, verdict, failures, detail, output, notes, diagnoses,
                                   known, stale_known_issue, reproduce, seconds, traffic, metrics, facts,
                                   unmodelled, sampled_out, ways_round, nodes, assumed_rules)

namespace {

constexpr std::string_view kFinished = R"("finished")";
constexpr std::string_view kOutOfTime = R"("out of time")";
constexpr std::string_view kResume = R"("resume")";

std::string line_of(const CaseResult& result, const Secrets& secrets) {
  return with_secrets_hidden(nlohmann::json(result), secrets)
             .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) +
         "\n";
}

}  // namespace

void hide_secrets(CaseResult& result, const Secrets& secrets) {
  with_secrets_hidden(nlohmann::json(result), secrets).get_to(result);
}

void Journal::start(const std::vector<CaseResult>& kept) const {
  std::string lines;
  for (const CaseResult& result : kept) lines += line_of(result, secrets_);
  replace_file(file_, lines);
}

void Journal::resume() const {
  if (fs::exists(file_)) append_to_file(file_, "\n" + std::string(kResume) + "\n");
}

void Journal::append(const CaseResult& result) const {
  append_to_file(file_, line_of(result, secrets_));
}

void Journal::finish() const {
  append_to_file(file_, std::string(kFinished) + "\n");
}

void Journal::run_out_of_time() const {
  append_to_file(file_, std::string(kOutOfTime) + "\n");
}

Journal::Contents Journal::read() const {
  Contents contents;
  contents.started = fs::exists(file_);
  if (!contents.started) return contents;
  std::istringstream lines(read_file(file_));
  std::size_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (line.empty()) continue;
    contents.finished = line == kFinished;
    contents.out_of_time = line == kOutOfTime;
    contents.resumes = line == kResume;
    // The last line may have been cut short.
    const auto entry = nlohmann::json::parse(line, nullptr, false);
    if (!entry.is_object()) continue;
    try {
      auto result = entry.get<CaseResult>();
      contents.results[result.name] = result;
    } catch (const nlohmann::json::exception& error) {
      throw InputError(fmt::format("{}:{}: this is no result: {}", file_.string(), number, error.what()));
    }
  }
  return contents;
}

}  // namespace gamut
