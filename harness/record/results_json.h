#pragma once

#include "harness/data_files/data_files.h"
#include "harness/model/run_view.h"

namespace gamut {

// This gets each case as it is written, which is without its secrets.
using WrittenCase = std::function<void(std::size_t configuration, const std::string& suite, const CaseResult&,
                                       const std::string& json)>;

// results/results.schema.json describes this file. The text that is returned is the file without its cases.
std::string write_results_json(const RunView& run, const DataFiles& data, const fs::path& file,
                               const WrittenCase& written = {});

// Returns one case as results.json has it.
std::string case_json(const CaseResult& result, const std::string& suite);

// Returns the defects that a user of this configuration can meet, by their ids. The entries of one
// defect are taken together.
std::map<std::string, KnownDefect> listed_defects(const Configuration& configuration);

// Call these once the results are judged, and before any of them is printed or written.
void hide_secrets(ConfigurationResults& results);
void hide_secrets(Results& results);

}  // namespace gamut
