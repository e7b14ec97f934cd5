#include "harness/launch/program_launch.h"

#include <fstream>
#include <iostream>
#include <sstream>

#include "harness/launch/descendants.h"
#include "harness/launch/supervised_job.h"
#include "harness/model/result.h"
#include "harness/support/regex.h"

namespace gamut {
namespace {

constexpr std::chrono::milliseconds kTimeBetweenLooks{100};
constexpr std::chrono::milliseconds kTimeBetweenBeats{900};

// The ranks report by way of files, which are read when the job has ended.
class ProgramLaunch : public SupervisedJob {
 public:
  ProgramLaunch(const LaunchRecipe& recipe, const WatchRequest& request, const Limits& limits,
                const fs::path& log, const ErrorTest& is_error)
      : SupervisedJob(recipe, request.ranks, limits, {log, recipe.secrets().add_arguments(request.program)}),
        request_(request),
        is_error_(is_error) {}

 private:
  // Launchers differ in what they tell of a rank's end, so a shell around each rank writes it down. The
  // loader lists what the program loads.
  Command command() override {
    LaunchRecipe recipe = recipe_;
    recipe.rank_environment["SOFTGPU_LOG"] = reports_;
    // The program's own copies are no messages.
    recipe.environment.emplace("SOFTGPU_COUNT", "libmpi");
    recipe.rank_environment["LD_DEBUG"] = "files";
    recipe.rank_environment["LD_DEBUG_OUTPUT"] = folder_.path() / "loaded";
    append(recipe.launcher,
           {"sh", "-c", R"(echo start >>"$0"; "$@"; s=$?; echo exit $s >>"$0"; exit $s)", reports_});
    return recipe.command(request_.ranks, request_.program);
  }

  bool read_reports() override {
    if (Clock::now() < next_look_) return false;
    transcript_.shared_files.merge(shared_files_of_descendants());
    note_time_in_kernels();
    next_look_ = Clock::now() + kTimeBetweenLooks;
    return false;
  }

  void take_output(const std::string& line, bool is_standard_error) override {
    std::ostream& terminal = is_standard_error ? std::cerr : std::cout;
    if (!request_.is_quiet) terminal << line << std::endl;
    const bool is_error = is_error_(line, is_standard_error);
    if (is_error || is_standard_error) add_output(line, is_error);
  }

  // Each rank's softgpu adds a line once a second while it compiles or runs a kernel. Ranks do so side by
  // side, so a second counts only once.
  void note_time_in_kernels() {
    std::error_code no_file;
    const Clock::time_point now = Clock::now();
    if (now < busy_until_ || fs::file_size(reports_, no_file) <= bytes_seen_ || no_file) return;
    const std::string news = read_file(reports_).substr(bytes_seen_);
    bytes_seen_ += news.size();
    if (!Regex("(?m)^busy ").found_in(news)) return;
    transcript_.program.time_in_kernels += Seconds(1);
    busy_until_ = now + kTimeBetweenBeats;
  }

  Seconds patience() const override {
    const Seconds limit(request_.seconds);
    return limit + std::min(transcript_.program.time_in_kernels, limit * kMostTimeInKernels);
  }

  void finish() override {
    CaseTrace& trace = transcript_.cases.emplace_back();
    trace.duration = Clock::now() - transcript_.launched_at;
    std::ifstream reports(reports_);
    for (std::string word, text; reports >> word && std::getline(reports, text);)
      add_report(word, printable(trimmed(text)), trace);

    const Regex initialized("calling init: (.+)");
    for (const std::string& file : files_matching(folder_.path(), "loaded.*")) {
      std::ifstream list(file);
      for (std::string line; std::getline(list, line);) {
        std::error_code ignored;
        if (const auto library = initialized.capture(line))
          transcript_.program.libraries.insert(fs::weakly_canonical(*library, ignored));
      }
    }
  }

  // The shell around a rank writes the first two words, and softgpu the others.
  void add_report(const std::string& word, const std::string& text, CaseTrace& trace) {
    std::istringstream numbers(text);
    if (word == "start") transcript_.program.has_started = true;
    if (word == "exit") numbers >> transcript_.program.exits.emplace_back();
    if (word == "note") trace.notes.insert(text);
    if (word == "unmodelled") trace.unmodelled.insert(text);
    if (word == "kernel") trace.refused_kernels.insert(text);
    if (word == "fault") trace.crashes.push_back({.kind = FailureKind::crash, .text = text});
    if (word == "misuse" && misuses_.insert(text).second)
      trace.failures.push_back({.kind = FailureKind::misuse, .text = text});
    if (Traffic traffic; word == "traffic" && numbers >> traffic.ipc_bytes >> traffic.staged_bytes) {
      trace.ipc_bytes += traffic.ipc_bytes;
      trace.staged_bytes += traffic.staged_bytes;
    }
  }

  const WatchRequest& request_;
  const ErrorTest& is_error_;
  fs::path reports_ = folder_.path() / "log";
  std::set<std::string> misuses_;
  Clock::time_point next_look_ = Clock::now();
  Clock::time_point busy_until_ = Clock::now();
  std::size_t bytes_seen_ = 0;
};

}  // namespace

Transcript launch_program(const LaunchRecipe& recipe, const WatchRequest& request, const Limits& limits,
                          const fs::path& log, const ErrorTest& is_error) {
  if (!log.empty()) replace_file(log, "");
  return ProgramLaunch(recipe, request, limits, log, is_error).run();
}

}  // namespace gamut
