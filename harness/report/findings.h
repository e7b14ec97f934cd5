#pragma once

#include "harness/data_files/data_files.h"
#include "harness/model/results.h"

namespace gamut {

enum class Shown { unexpected, all };

// A finding groups similar results, and gives what happened, the cause, the fix and a reproducer.
std::string findings(const std::vector<ConfigurationResults>& results, const DataFiles& data, Shown shown);

std::string likeness(const CaseResult& result);

std::string causes_and_fixes(const Strings& diagnoses, const DataFiles& data);

}  // namespace gamut
