// The plan on disk, for the workers. The format is private to one build of Gamut.
#pragma once

#include "harness/plan/plan.h"

namespace gamut {

// What job.json holds.
std::string work_order_text(const WorkOrder& order);

// Writes plan.json, and a folder with job.json for each job.
void save_plan(const Plan& plan, const fs::path& out);

// Gives each free text that a saved plan holds of the configuration to `rewrite`, and keeps what that
// returns.
using TextRewrite = std::function<std::string(std::string_view text, std::string_view word_before)>;
void rewrite_saved_text(Configuration& configuration, const TextRewrite& rewrite);

Plan load_plan(const fs::path& out);
WorkOrder load_work_order(const fs::path& job_folder);

}  // namespace gamut
