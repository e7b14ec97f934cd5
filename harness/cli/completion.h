#pragma once

#include <CLI/CLI.hpp>

#include "harness/pipeline/selection.h"

namespace gamut {

// Returns what the last of `words` may become. An empty list lets the shell offer files.
Strings completions(const CLI::App& app, const Strings& words, const Context& context);

// Prints the script that completes the commands in this shell.
int completion_command(const std::string& shell);

}  // namespace gamut
