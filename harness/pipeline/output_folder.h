#pragma once

#include <functional>

#include "harness/support/own_files.h"

namespace gamut {

// A file of this name is in the output folder until `gamut run` has written its last records.
constexpr const char* kUnderWay = "under-way";

enum class Writer { run, watch, merge };

fs::path output_folder(const std::string& name);
// Creates the folder. Throws InputError if the command would overwrite a file that is not Gamut's, or the
// results of another kind of command.
fs::path folder_for_records(const std::string& name, Writer writer);

// Every record is written through this object. The caller holds kRecordsLock.
OwnFiles own_records(const fs::path& out);
constexpr const char* kRecordsLock = "records.lock";

// A writer that was killed may have left a large part of results.json. Call this while holding kRecordsLock.
void remove_abandoned_drafts(const fs::path& out);

bool is_report_page(const fs::path& file);

void check_baseline_is_elsewhere(const fs::path& baseline, const fs::path& out);

// Renames the records in `out` to *.previous, so that they cannot pass for those of a command that ends
// early, and then calls `prepare`. If that finds a mistake in a flag, the records are put back.
void set_records_aside(const fs::path& out, const std::function<void()>& prepare);

}  // namespace gamut
