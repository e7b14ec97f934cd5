// Failures are recognized by their text, so this comes before secrets are withheld.
#pragma once

#include "harness/data_files/data_files.h"
#include "harness/model/configuration.h"
#include "harness/model/result.h"

namespace gamut {

// Gives the result its diagnoses, and marks each failure that is a known defect or the answer to an injected
// fault. Whether that excuses the result is for `excuse` to say.
void identify(CaseResult& result, const Configuration& configuration, const DataFiles& data);

bool is_about(const Diagnosis& diagnosis, const std::string& message);

}  // namespace gamut
