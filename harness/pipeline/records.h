#pragma once

#include "harness/pipeline/selection.h"

namespace gamut {

void write_record(const fs::path& file, std::string_view text);
void write_records(const Results& results, const fs::path& out, const Context& context);

std::string run_report(const Results& results, const Arguments& arguments, const Context& context);

// Writes the records of a run that was killed again, since its journals then have more results.
void catch_up(const fs::path& run, const Context& context);

}  // namespace gamut
