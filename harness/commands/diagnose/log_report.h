#pragma once

#include "harness/commands/diagnose/log_scanner.h"

namespace gamut {

std::string log_report(const LogFindings& findings);
std::string log_report_json(const LogFindings& findings);

bool shows_failure(const LogFindings& findings);

}  // namespace gamut
