#pragma once

#include <memory>

#include "harness/launch/shared_files.h"
#include "harness/launch/starvation.h"
#include "harness/model/plan.h"
#include "harness/support/log_file.h"

namespace gamut {

// Runs one command of a launcher to its end. No process of the job, no temporary file and no shared-memory
// file outlives it. A derived class says what the ranks run, and how they report. This process must have no
// other children meanwhile.
class SupervisedJob {
 public:
  virtual ~SupervisedJob() = default;

  Transcript run() &&;

 protected:
  SupervisedJob(const LaunchRecipe& recipe, int ranks, const Limits& limits, LogFile log,
                Clock::time_point deadline = Clock::time_point::max());

  virtual Command command() = 0;
  // This returns whether any report had arrived.
  virtual bool read_reports() = 0;
  virtual void take_output(const std::string& line, bool is_standard_error) = 0;
  // The job hangs if it makes no progress for this long.
  virtual Seconds patience() const = 0;
  // This is called once every process of the job has gone.
  virtual void finish() = 0;

  // The defaults of these suit ranks that have no connection to Gamut.
  virtual Descriptors connections() const { return {}; }
  virtual bool has_open_connections() const { return false; }
  virtual bool have_ranks_finished() const { return true; }
  virtual bool ask_ranks_to_exit() { return false; }
  virtual bool wants_backtraces() const { return false; }

  void note_progress();
  // What a launcher says of ranks that Gamut itself has ended explains nothing, so the transcript omits it.
  void add_output(const std::string& line, bool is_error);

  TemporaryFolder folder_;
  LaunchRecipe recipe_;
  Transcript transcript_;
  LogFile log_;
  bool is_dismissed_ = false;

 private:
  std::optional<Ending> look_for_ending();
  bool is_overdue();
  bool read();
  bool listen_until(const std::function<bool()>& is_done, Seconds limit);
  void shut_down();

  TemporaryFolder mpi_files_;
  SharedFileSweeper sweeper_;
  Clock::time_point deadline_;
  std::unique_ptr<Process> launcher_;
  Clock::time_point last_progress_ = Clock::now();
  Starvation starvation_;
};

// Runs the launcher's command that cancels the job, if there is one. It is quick, and never throws.
void cancel_job(const LaunchRecipe& recipe);

}  // namespace gamut
