// The plan on disk, for the workers. The format is private to one build of Gamut.
#pragma once

#include "harness/plan/plan.h"

namespace gamut {

// What job.json holds.
std::string work_order_text(const WorkOrder& order);

// Writes plan.json, and a folder with job.json for each job.
void save_plan(const Plan& plan, const fs::path& out);

// So that a saved plan holds no secret: moves them into variables, which the workers have to inherit.
Environment take_secrets(Plan& plan);
void put_back_secrets(Configuration& configuration);

Plan load_plan(const fs::path& out);
WorkOrder load_work_order(const fs::path& job_folder);

}  // namespace gamut
