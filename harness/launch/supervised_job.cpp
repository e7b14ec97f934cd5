#include "harness/launch/supervised_job.h"

#include <sys/resource.h>
#include <unistd.h>
#include <csignal>

#include "harness/launch/backtraces.h"
#include "harness/launch/descendants.h"
#include "harness/support/errors.h"
#include "harness/support/interrupt.h"

namespace gamut {
namespace {

// However busy the machine is, a job that is silent for this many times its limit hangs.
constexpr double kMostStretch = 20;
// The launcher gets this long to say what became of its ranks and to clean up.
constexpr Seconds kTimeToLeave{3};
constexpr Seconds kTimeToTerminate{1};
constexpr Seconds kTimeToCancel{5};

// An MPI's own files stay off the scratch folder if they can, since that is often on a network's file system.
fs::path local_folder(const Limits& limits) {
  std::error_code error;
  const fs::path usual = fs::temp_directory_path(error);
  return !error && access(usual.c_str(), W_OK) == 0 ? usual : limits.scratch_folder();
}

}  // namespace

SupervisedJob::SupervisedJob(const LaunchRecipe& recipe, int ranks, const Limits& limits, LogFile log,
                             Clock::time_point deadline)
    : folder_(limits.scratch_folder()),
      recipe_(recipe),
      log_(std::move(log)),
      mpi_files_(local_folder(limits)),
      deadline_(deadline) {
  recipe_.name_job_uniquely();
  if (!recipe_.is_remote) recipe_.environment.emplace("TMPDIR", mpi_files_.path());
  transcript_.jobs = recipe_.jobs;
  transcript_.ranks_launched = ranks * recipe_.jobs;
  if (rlimit locked{}; getrlimit(RLIMIT_MEMLOCK, &locked) == 0)
    transcript_.own_locked_memory = locked.rlim_cur;
}

Transcript SupervisedJob::run() && {
  adopt_orphans();
  launcher_ = std::make_unique<Process>(command());
  std::optional<Ending> ending;
  const auto has_ended = [&] {
    ending = look_for_ending();
    return ending.has_value();
  };
  listen_until(has_ended, kNoLimit);
  transcript_.ending = ending.value();
  if (ending == Ending::no_progress && wants_backtraces()) take_backtraces(transcript_);
  shut_down();
  sweeper_.sweep(transcript_.shared_files);
  finish();
  log_.finish();
  return std::move(transcript_);
}

void SupervisedJob::note_progress() {
  last_progress_ = Clock::now();
  starvation_.forget();
}

void SupervisedJob::add_output(const std::string& line, bool is_error) {
  if (!is_dismissed_ || transcript_.first_to_die) transcript_.add_output(line, is_error);
}

std::optional<Ending> SupervisedJob::look_for_ending() {
  if (pending_interrupt() != 0) return Ending::interrupted;
  if (transcript_.first_to_die && !transcript_.ends_on_purpose()) return Ending::rank_died;
  if (!transcript_.cases.empty() && !transcript_.cases.back().refused_kernels.empty())
    return Ending::kernel_refused;
  if (launcher_->exit()) {
    // The last reports may still be unread.
    wait_until([&] { return !read(); }, kTimeToLeave);
    if (transcript_.first_to_die) return Ending::rank_died;
    return have_ranks_finished() ? Ending::complete : Ending::launcher_left;
  }
  if (Clock::now() > deadline_) return Ending::out_of_time;
  transcript_.patience = patience();
  if (!is_overdue()) return std::nullopt;
  // This process may itself have been kept from running, so what has arrived meanwhile counts.
  read();
  return is_overdue() ? std::optional(Ending::no_progress) : std::nullopt;
}

// Time in which a rank waited for a core does not count.
bool SupervisedJob::is_overdue() {
  const Seconds silence = Clock::now() - last_progress_;
  const Seconds limit = transcript_.patience;
  // Looking at the ranks is costly, so it is done once early on, and again only past the limit.
  if (silence < (starvation_.has_looked() ? limit : limit / 4)) return false;
  return silence - starvation_.since_first_look(transcript_) > limit || silence > limit * kMostStretch;
}

// Returns whether anything had arrived.
bool SupervisedJob::read() {
  bool has_news = read_reports();
  for (Stream* stream : {&launcher_->out(), &launcher_->err()}) {
    for (const std::string& line : stream->read_lines()) {
      has_news = true;
      log_.add_line(line);
      take_output(line, stream == &launcher_->err());
    }
  }
  log_.flush();
  return has_news;
}

bool SupervisedJob::listen_until(const std::function<bool()>& is_done, Seconds limit) {
  const auto read_and_check = [&] {
    read();
    return is_done();
  };
  return wait_until(read_and_check, limit, [&] {
    Descriptors sources = launcher_->descriptors();
    if (launcher_->out().is_open() || has_open_connections()) append(sources, connections());
    return sources;
  });
}

void SupervisedJob::shut_down() {
  const auto launcher_is_gone = [&] { return launcher_->exit().has_value(); };
  if (transcript_.ending != Ending::complete) {
    const bool ranks_will_exit = ask_ranks_to_exit();
    is_dismissed_ = true;
    if (!launcher_is_gone() && !transcript_.first_to_die) cancel_job(recipe_);
    if (ranks_will_exit) listen_until(launcher_is_gone, kTimeToLeave);
  }
  if (!launcher_is_gone() && transcript_.first_to_die) cancel_job(recipe_);
  for (const int signal : {SIGTERM, SIGKILL}) {
    if (launcher_is_gone()) break;
    launcher_->signal_group(signal);
    listen_until(launcher_is_gone, kTimeToTerminate);
  }
  transcript_.launcher_exit = launcher_->exit().value_or(Exit{0, SIGKILL});
  end_descendants(Seconds(0));
  const auto all_is_read = [&] {
    return !launcher_->out().is_open() && !launcher_->err().is_open() && !has_open_connections();
  };
  listen_until(all_is_read, kTimeToTerminate);
}

// This cannot use `capture`, since the job has to be cancelled after Ctrl-C too.
void cancel_job(const LaunchRecipe& recipe) try {
  if (recipe.cancel.empty()) return;
  Strings words;
  for (const std::string& word : recipe.cancel) words.push_back(replaced(word, "{job}", recipe.job_name));
  Process process({words, recipe.environment});
  wait_until([&] { return process.exit().has_value(); }, kTimeToCancel);
} catch (const SetupError&) {
  // The ranks leave anyway, once their connection has closed.
}

}  // namespace gamut
