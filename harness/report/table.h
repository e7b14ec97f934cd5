#pragma once

#include "harness/record/results.h"

namespace gamut {

std::string device_meaning(const std::string& device);

// For a terminal: verdicts by configuration and by kind of memory, then the findings, then the outcome.
std::string results_table(const Results& results, const Knowledge& knowledge);

// Says what each device that was used is. It ends in a blank line.
std::string device_heading(const Results& results);

}  // namespace gamut
