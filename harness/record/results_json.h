#pragma once

#include "harness/data_files/data_files.h"
#include "harness/model/run_view.h"

namespace gamut {

// results/results.schema.json describes this file.
void write_results_json(const RunView& run, const DataFiles& data, const fs::path& file);

// Returns one case as results.json has it.
std::string case_json(const CaseResult& result, const std::string& suite);

// Returns the defects that a user of this configuration can meet, by their ids. The entries of one
// defect are taken together.
std::map<std::string, KnownDefect> listed_defects(const Configuration& configuration);

// Call these once the results are judged, and before any of them is printed or written.
void hide_secrets(ConfigurationResults& results);
void hide_secrets(Results& results);

}  // namespace gamut
