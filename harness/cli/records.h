// The files that a run leaves in its output folder.
#pragma once

#include "harness/cli/output_folder.h"
#include "harness/cli/selection.h"
#include "harness/record/results.h"

namespace gamut {

// Call this once the results are judged, and before anything is printed or written of them.
void hide_secrets(Results& results);
void hide_secrets(ConfigurationResults& results);

void write_record(const fs::path& file, std::string_view text);
void write_records(const Results& results, const fs::path& out, const Context& context);

// What a command prints once it has written the records.
std::string run_report(const Results& results, const Arguments& arguments, const Context& context);

// If all of a run's processes were killed at once, its journals have more than its records. This writes
// those again.
void catch_up(const fs::path& run, const Context& context);

}  // namespace gamut
