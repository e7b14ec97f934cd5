#pragma once

#include <CLI/CLI.hpp>

#include "harness/launch/program_launch.h"
#include "harness/pipeline/selection.h"

namespace gamut {

CLI::Option* add_value(CLI::App& command, const char* flag, auto& value, const char* value_name,
                       const char* help) {
  return command.add_option(flag, value, help)->type_name(value_name);
}

template <typename Number>
CLI::Validator between(Number least, Number most) {
  return CLI::Range(least, most).description("");
}

CLI::Option* add_text(CLI::App& command, const char* flag, std::string& value, const char* value_name,
                      const char* help);
// The flag takes one value each time, so that it cannot swallow the matrix file that follows.
CLI::Option* add_repeatable(CLI::App& command, const char* flag, Strings& values, const char* value_name,
                            const char* help);

// Each of these kinds of command has the flags of the kind before it.
CLI::App& add_matrix_command(CLI::App& app, const char* name, const char* help, Arguments& arguments);
CLI::App& add_launching_command(CLI::App& app, const char* name, const char* help, Arguments& arguments);
CLI::App& add_planning_command(CLI::App& app, const char* name, const char* help, Arguments& arguments);

CLI::App& with_suites(CLI::App& command, Arguments& arguments);
void add_ranks_option(CLI::App& command, Arguments& arguments);
void add_sweep_options(CLI::App& command, Arguments& arguments);
void add_program_options(CLI::App& command, WatchRequest& request, const char* ranks_help);
std::array<CLI::Option*, 2> add_compare_options(CLI::App& command, CompareOptions& options);

Strings command_names(const CLI::App& app);

}  // namespace gamut
