// What a command may replace in the folder that --out names.
#pragma once

#include <functional>

#include "harness/support/own_files.h"

namespace gamut {

// In the output folder for as long as `gamut run` has not written its last records.
constexpr const char* kUnderWay = "under-way";

enum class Writer { run, watch, merge };

// Creates the folder, and returns its absolute path.
fs::path output_folder(const std::string& name);
// The same, for a command that writes records. Throws InputError if it would overwrite a file that is not
// Gamut's, or the results of another kind of command.
fs::path folder_for_records(const std::string& name, Writer writer);

// Through this, every record is written. The caller holds kRecordsLock.
OwnFiles own_records(const fs::path& out);
constexpr const char* kRecordsLock = "records.lock";

bool is_report_page(const fs::path& file);

// Throws InputError if a run into `out` would replace its own baseline.
void check_baseline_is_elsewhere(const fs::path& baseline, const fs::path& out);

// Renames the records in `out` to *.previous, so that they cannot pass for those of a command that ends
// early, and then calls `prepare`. If that finds a mistake in a flag, no run has begun, and they are put
// back.
void set_records_aside(const fs::path& out, const std::function<void()>& prepare);

}  // namespace gamut
