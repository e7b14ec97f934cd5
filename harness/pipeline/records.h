#pragma once

#include "harness/pipeline/selection.h"

namespace gamut {

void write_record(const fs::path& file, std::string_view text);
void write_records(const Results& results, const fs::path& out, const Context& context);

std::string run_report(const Results& results, const Arguments& arguments, const Context& context);

// If a run was killed, its journals have results that its records lack. This updates the records.
void catch_up(const fs::path& run, const Context& context);

}  // namespace gamut
