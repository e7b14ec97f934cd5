#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <optional>

#include "harness/support/files.h"
#include "harness/support/text.h"

namespace gamut {

using Environment = std::map<std::string, std::string>;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

Environment own_environment();
// `over` wins.
Environment merged(Environment under, const Environment& over);
Strings assignments(const Environment& environment);
// From `environment` if it is there, else from this process's; "" if unset.
std::string variable(const std::string& name, const Environment& environment = {});

std::string host_name();

// Looks as a shell would, with the PATH of `environment`.
std::optional<fs::path> find_program(const std::string& name, const Environment& environment = {});

struct Command {
  Strings words;
  Environment environment{};  // on top of this process's
  fs::path folder{};
  Strings not_inherited{};  // globs of this process's variables that it does not get

  // A secret is left to the shell that runs it.
  std::string shell_line() const;
};

struct Exit {
  int code = 0;
  int signal = 0;

  bool ok() const { return code == 0 && signal == 0; }
  std::string describe() const;  // "exited with status 1"
};

// The reading end of a pipe or a socket. It never blocks.
class Stream {
 public:
  explicit Stream(Descriptor descriptor = Descriptor());

  int descriptor() const { return descriptor_.number(); }
  bool is_open() const { return descriptor() >= 0; }

  // What has arrived. Closes the stream at its end.
  std::string read();
  // The lines that have been completed. One that outgrows 64 KiB is cut there.
  Strings read_lines();

 private:
  Descriptor descriptor_;
  std::string unfinished_line_;
};

// Until one of them can be read, or for a moment at most, so that callers can watch clocks and signals too.
void wait_briefly(const std::vector<int>& descriptors);

// A child in a process group of its own. It gets SIGTERM if this process dies, and SIGKILL if it outlives
// this object.
class Process {
 public:
  // Throws SetupError if there is no such program.
  explicit Process(const Command& command);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t id() const { return id_; }
  Stream& out() { return out_; }
  Stream& err() { return err_; }

  // Nothing while it runs.
  std::optional<Exit> exit();
  void signal_group(int signal) const;

 private:
  pid_t id_ = -1;
  Stream out_;
  Stream err_;
  std::optional<Exit> exit_;
};

struct Captured {
  Exit exit;
  std::string out;
  std::string err;
};

// Runs a command to its end. Throws SetupError past `limit`, and Interrupted.
Captured capture(const Command& command, Seconds limit = Seconds(60));

}  // namespace gamut
