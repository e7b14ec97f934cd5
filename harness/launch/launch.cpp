#include "harness/launch/launch.h"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "harness/launch/descendants.h"
#include "harness/launch/event_server.h"
#include "harness/launch/outputs.h"
#include "harness/launch/shared_files.h"
#include "harness/launch/stacks.h"
#include "harness/launch/starvation.h"
#include "harness/support/interrupt.h"
#include "harness/support/log_file.h"

namespace gamut {
namespace {

// MPI_Init and MPI_Finalize report no progress, and load libraries from file systems that may be slow.
constexpr double kSlowPhaseFactor = 3;
// However busy the machine is.
constexpr double kMostStretch = 20;
// For a launcher to say what became of its ranks and to clear up, and then to obey SIGTERM.
constexpr Seconds kTimeToLeave{3};
constexpr Seconds kTimeToTerminate{1};
constexpr Connection kSomeRank = SIZE_MAX;

// An MPI's own files stay off `scratch` if they can, since that is often a network's file system.
fs::path local_folder(const Limits& limits) {
  std::error_code error;
  const fs::path usual = fs::temp_directory_path(error);
  return !error && access(usual.c_str(), W_OK) == 0 ? usual : limits.scratch_folder();
}

class Launch {
 public:
  Launch(const LaunchRequest& request, const LaunchHooks& hooks)
      : request_(request),
        hooks_(hooks),
        folder_(request.limits.scratch_folder()),
        temporary_(local_folder(request.limits)),
        server_(request.recipe.is_remote, variable(kEventAddress, request.recipe.environment)),
        recipe_(own_recipe()),
        launcher_(command()) {
    transcript_.jobs = recipe_.jobs;
    transcript_.ranks_launched = request.ranks * recipe_.jobs;
    if (rlimit locked{}; getrlimit(RLIMIT_MEMLOCK, &locked) == 0)
      transcript_.own_locked_memory = locked.rlim_cur;
    log_.add_line("$ " + request.recipe.command(request.ranks, {request.binary}).shell_line());
  }

  Transcript run() && {
    std::optional<Ending> ending;
    while (!(ending = look_for_ending())) listen();
    transcript_.ending = *ending;
    if (ending == Ending::no_progress && is_about_the_launch()) take_stacks(transcript_);
    wind_down();
    sweeper_.sweep(transcript_.shared_files);
    verify_outputs(request_, folder_.path(), transcript_);
    log_.finish();
    return std::move(transcript_);
  }

 private:
  LaunchRecipe own_recipe() const {
    LaunchRecipe recipe = request_.recipe;
    recipe.name_job_uniquely();
    recipe.environment["GAMUT_EVENTS"] = server_.endpoint();
    recipe.environment["GAMUT_RANK_BY"] = recipe.rank_variable;
    if (!recipe.is_remote) recipe.environment.emplace("TMPDIR", temporary_.path());
    return recipe;
  }

  Command command() const {
    const fs::path list = folder_.path() / "cases";
    replace_file(list, join(request_.cases, "\n") + "\n");
    Command started = recipe_.command(request_.ranks, {request_.binary, "--gamut-cases=" + list.string()});
    started.folder = folder_.path();
    started.not_inherited = gtest_variables();
    return started;
  }

  bool is_in_case() const {
    return transcript_.phase() != Transcript::kStart && transcript_.phase() != Transcript::kFinish;
  }

  bool is_about_the_launch() const {
    return !is_in_case() || transcript_.cases.back().name.starts_with("bootstrap/");
  }

  Seconds patience() const {
    const Seconds limit(request_.limits.hang_seconds);
    return is_in_case() && transcript_.all_ready() ? std::min(limit, request_.longest_stall)
                                                   : limit * kSlowPhaseFactor;
  }

  std::optional<Ending> look_for_ending() {
    if (pending_interrupt() != 0) return Ending::interrupted;
    if (transcript_.first_to_die && !transcript_.ends_on_purpose()) return Ending::rank_died;
    if (launcher_.exit()) {
      while (read()) {
      }
      if (transcript_.first_to_die) return Ending::rank_died;
      return std::cmp_greater_equal(transcript_.finalized.size(), transcript_.ranks_launched)
                 ? Ending::complete
                 : Ending::launcher_left;
    }
    if (Clock::now() > request_.deadline) return Ending::out_of_time;
    transcript_.patience = patience();
    // This process may itself have been kept from running, so what has arrived meanwhile counts.
    if (is_overdue() && (read(), is_overdue())) return Ending::no_progress;
    return std::nullopt;
  }

  bool is_overdue() {
    const Seconds silence = Clock::now() - last_progress_;
    const Seconds limit = transcript_.patience;
    if (silence < limit / 4) return false;  // the usual case, in which the ranks are not looked at
    return silence - starvation_.since_first_look(transcript_) > limit || silence > limit * kMostStretch;
  }

  void listen() {
    if (read()) return;
    std::vector<int> descriptors{launcher_.out().descriptor(), launcher_.err().descriptor()};
    if (launcher_.out().is_open() || server_.has_open_connections()) {
      for (const int descriptor : server_.descriptors()) descriptors.push_back(descriptor);
    }
    wait_briefly(descriptors);
  }

  // Returns whether anything had arrived.
  bool read() {
    const bool events = read_events();
    const bool out = read_output(launcher_.out());
    const bool err = read_output(launcher_.err());
    if (saw_error_ && hooks_.stops_at_error && !stop_requested_ && !transcript_.cases.empty() &&
        recipe_.jobs == 1) {
      server_.request_stop();
      stop_requested_ = true;
    }
    log_.flush();
    return events || out || err;
  }

  bool read_events() {
    const EventServer::News news = server_.read();
    for (const auto& [connection, line] : news.lines) {
      const std::size_t known_cases = transcript_.cases.size();
      if (transcript_.add_event(connection, line)) {
        last_progress_ = Clock::now();
        starvation_.forget();
      }
      if (transcript_.cases.size() > known_cases) log_.add_line("--- " + transcript_.cases.back().name);
    }
    for (const Connection connection : news.closed) {
      if (!dismissed_ && !transcript_.first_to_die && !transcript_.finalized.contains(connection)) {
        // Launchers kill the others at once, so of ends that arrive together none is known to be the first.
        transcript_.first_to_die = news.closed.size() == 1 ? connection : kSomeRank;
      }
    }
    while (cases_ended_ < transcript_.cases.size() &&
           transcript_.ended_everywhere(transcript_.cases[cases_ended_])) {
      hooks_.case_ended(transcript_, cases_ended_++);
    }
    return !news.lines.empty() || !news.closed.empty();
  }

  bool read_output(Stream& stream) {
    const Strings lines = stream.read_lines();
    for (const std::string& line : lines) {
      const bool is_error = hooks_.is_error(line);
      saw_error_ = saw_error_ || is_error;
      // What a launcher says of ranks that Gamut itself has ended explains nothing.
      if (!dismissed_ || transcript_.first_to_die) transcript_.add_output(line, is_error);
      log_.add_line(line);
    }
    return !lines.empty();
  }

  template <typename Condition>
  void listen_until(Condition done, Seconds limit) {
    const auto start = Clock::now();
    while (!done() && Clock::now() - start < limit) listen();
  }

  void wind_down() {
    const auto launcher_gone = [&] { return launcher_.exit().has_value(); };
    const auto all_read = [&] {
      return !launcher_.out().is_open() && !launcher_.err().is_open() && !server_.has_open_connections();
    };
    if (transcript_.ending != Ending::complete) {
      server_.dismiss();
      dismissed_ = true;
      if (!launcher_gone() && !transcript_.first_to_die) recipe_.cancel_job();
      listen_until(launcher_gone, kTimeToLeave);
    }
    if (!launcher_gone() && transcript_.first_to_die) recipe_.cancel_job();
    for (const int signal : {SIGTERM, SIGKILL}) {
      if (launcher_gone()) break;
      launcher_.signal_group(signal);
      listen_until(launcher_gone, kTimeToTerminate);
    }
    transcript_.launcher_exit = launcher_.exit().value_or(Exit{0, SIGKILL});
    end_descendants(Seconds(0));
    listen_until(all_read, kTimeToTerminate);
  }

  const LaunchRequest& request_;
  const LaunchHooks& hooks_;
  TemporaryFolder folder_;
  TemporaryFolder temporary_;
  SharedFileSweeper sweeper_;
  EventServer server_;
  LaunchRecipe recipe_;
  Process launcher_;
  Transcript transcript_;
  LogFile log_{request_.log, request_.recipe.secrets()};
  std::size_t cases_ended_ = 0;
  Clock::time_point last_progress_ = Clock::now();
  Starvation starvation_;
  bool saw_error_ = false;
  bool stop_requested_ = false;
  bool dismissed_ = false;
};

}  // namespace

Transcript launch(const LaunchRequest& request, const LaunchHooks& hooks) {
  adopt_orphans();
  return Launch(request, hooks).run();
}

}  // namespace gamut
