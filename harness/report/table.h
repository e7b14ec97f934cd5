#pragma once

#include "harness/data_files/data_files.h"
#include "harness/model/results.h"

namespace gamut {

std::string acceptance_text(const std::vector<Judgement>& acceptance);

// The table has verdicts by configuration and by kind of memory, then the findings, then the answer.
std::string results_table(const Results& results, const DataFiles& data);
std::string results_in_brief(const Results& results, const DataFiles& data);
std::string results_markdown(const Results& results, const DataFiles& data);

std::string device_heading(const Results& results);

std::string calls_table(const Results& results);

}  // namespace gamut
