#pragma once

#include <CLI/CLI.hpp>

#include "harness/commands/benchmark/benchmark.h"
#include "harness/commands/bisect/request.h"
#include "harness/commands/calibrate/request.h"
#include "harness/commands/reproduce.h"
#include "harness/stacks/toolkit.h"

namespace gamut {

struct CommandLine {
  Arguments arguments;
  WatchRequest watched;
  BisectRequest sought;
  ReproduceRequest reproduced;
  BenchmarkRequest measured;
  CalibrationRequest calibrated;
  ToolkitParts toolkit;
  std::string operand;
  bool as_json = false;
};

void define_commands(CLI::App& app, CommandLine& line);

}  // namespace gamut
