#pragma once

#include "harness/support/toml_table.h"

namespace gamut {

// A misspelt feature would never match, and after a '!' it would match everything.
void check_feature(const Word& feature);

// Reads the triggers of docs/generated.md, and returns each with commas between its terms.
Strings read_triggers(const TomlTable& table, const std::string& key);

}  // namespace gamut
