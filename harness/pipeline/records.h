#pragma once

#include "harness/pipeline/selection.h"
#include "harness/report/table.h"

namespace gamut {

void write_record(const fs::path& file, std::string_view text);
RunReport write_records(const RunView& run, const fs::path& out, const Context& context);

std::string closing_text(const RunReport& report, const Arguments& arguments);

// If a run was killed, its journals have results that its records lack. This updates the records.
void catch_up(const fs::path& run, const Context& context);

}  // namespace gamut
