#pragma once

#include <CLI/CLI.hpp>

#include "harness/cli/selection.h"

namespace gamut {

// What the last of `words` may become. None leaves it to the shell, which offers files.
Strings completions(const CLI::App& app, const Strings& words, const Context& context);

}  // namespace gamut
