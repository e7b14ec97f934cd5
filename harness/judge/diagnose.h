#pragma once

#include "harness/data_files/data_files.h"
#include "harness/model/result.h"

namespace gamut {

bool is_error_line(const std::string& line, const DataFiles& data);

// Returns the ids of the errors and warnings that apply, causes first.
Strings diagnose(const Strings& lines, const DataFiles& data);
// Rules also see the line "in the case NAME on the transport NAME".
Strings diagnose(const CaseResult& result, const std::string& transport, const DataFiles& data);

}  // namespace gamut
