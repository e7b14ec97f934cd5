#pragma once

#include "harness/logs/log_scanner.h"

namespace gamut {

std::string log_report(const LogFindings& findings);
std::string log_report_json(const LogFindings& findings);

// Whether there is more than warnings.
bool shows_failure(const LogFindings& findings);

}  // namespace gamut
