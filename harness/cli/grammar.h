// Each command's flags and help.
#pragma once

#include <CLI/CLI.hpp>

#include "harness/cli/commands.h"

namespace gamut {

struct CommandLine {
  Arguments arguments;
  WatchRequest watched;
  BisectRequest sought;
  BenchmarkRequest measured;
  std::string operand;  // a log, a shell or a folder
  bool as_json = false;
};

// Parsing then fills in `line`.
void define_commands(CLI::App& app, CommandLine& line);

}  // namespace gamut
