// The workers read the plan from these files, whose format is private to one build of Gamut.
#pragma once

#include "harness/model/plan.h"

namespace gamut {

std::string work_order_text(const WorkOrder& order);

void save_plan(const Plan& plan, const fs::path& out);

// Reads one line of a suite's listing. A line that the stack has printed gives nothing.
std::optional<PlannedCase> parse_listed_case(const std::string& line);

Plan load_plan(const fs::path& out);
WorkOrder load_work_order(const fs::path& job_folder);

}  // namespace gamut
