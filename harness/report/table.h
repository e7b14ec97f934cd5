#pragma once

#include "harness/record/results.h"

namespace gamut {

std::string device_meaning(const std::string& device);

// A line for each requirement, and the verdict on the site. "" if there are none.
std::string acceptance_text(const std::vector<Judgement>& acceptance);

// For a terminal: verdicts by configuration and by kind of memory, then the findings, then the answer.
std::string results_table(const Results& results, const Knowledge& knowledge);
// Only the unexpected findings, and the answer.
std::string results_in_brief(const Results& results, const Knowledge& knowledge);
// All of it, with the answer first, for a CI job's summary.
std::string results_markdown(const Results& results, const Knowledge& knowledge);

// Says what each device that was used is. It ends in a blank line.
std::string device_heading(const Results& results);

}  // namespace gamut
