#include "harness/record/plan_file.h"

#include "harness/record/json_value.h"
#include "harness/support/errors.h"

namespace gamut {

namespace {

template <typename Value>
Value load(const fs::path& file) try {
  if (auto value = parse_json<Value>(read_file(file), "the plan", Audience::this_build)) return *value;
  throw std::invalid_argument("it is not JSON");
} catch (const std::invalid_argument& error) {
  throw InputError(file.string() + ": not a plan of this Gamut: " + error.what());
}

}  // namespace

std::string work_order_text(const WorkOrder& order) {
  return json_text(Audience::this_build, order) + "\n";
}

void save_plan(const Plan& plan, const fs::path& out) {
  for (const Job& job : plan.jobs) {
    fs::create_directories(out / job.folder);
    replace_file(out / job.folder / "job.json", work_order_text(work_order(plan, job)));
  }
  fs::create_directories(out);
  replace_file(out / "plan.json", json_text(Audience::this_build, plan) + "\n");
}

std::optional<PlannedCase> parse_listed_case(const std::string& line) try {
  return parse_json<PlannedCase>(line, "the listing", Audience::everyone);
} catch (const std::invalid_argument& error) {
  throw SetupError(std::string("a suite's listing cannot be read: ") + error.what());
}

Plan load_plan(const fs::path& out) {
  return load<Plan>(out / "plan.json");
}

WorkOrder load_work_order(const fs::path& job_folder) {
  return load<WorkOrder>(job_folder / "job.json");
}

}  // namespace gamut
