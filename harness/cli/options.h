// The flags that several commands share.
#pragma once

#include <CLI/CLI.hpp>

#include "harness/cli/selection.h"

namespace gamut {

CLI::Option* add_text(CLI::App& command, const char* flag, std::string& value, const char* value_name,
                      const char* help);
// One value each time, so that it cannot swallow the matrix file that follows.
void add_repeatable(CLI::App& command, const char* flag, Strings& values, const char* value_name,
                    const char* help);

// Each has the flags of the one before it.
CLI::App& add_matrix_command(CLI::App& app, const char* name, const char* help, Arguments& arguments);
CLI::App& add_launching_command(CLI::App& app, const char* name, const char* help, Arguments& arguments);
CLI::App& add_planning_command(CLI::App& app, const char* name, const char* help, Arguments& arguments);

CLI::App& with_suites(CLI::App& command, Arguments& arguments);
void add_program_options(CLI::App& command, WatchRequest& request, const char* ranks_help);
std::array<CLI::Option*, 2> add_compare_options(CLI::App& command, CompareOptions& options);

// Those that the help shows.
Strings command_names(const CLI::App& app);

}  // namespace gamut
