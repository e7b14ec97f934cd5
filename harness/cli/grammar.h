#pragma once

#include <CLI/CLI.hpp>

#include "harness/commands/benchmark/benchmark.h"
#include "harness/commands/bisect/request.h"

namespace gamut {

struct CommandLine {
  Arguments arguments;
  WatchRequest watched;
  BisectRequest sought;
  BenchmarkRequest measured;
  std::string operand;
  bool as_json = false;
};

void define_commands(CLI::App& app, CommandLine& line);

}  // namespace gamut
