#include "harness/batch/ctest_file.h"

#include "harness/batch/allocation.h"
#include "harness/batch/core_pool.h"

namespace gamut {
namespace {

// CTest waits this long past the worker's deadline, so that the worker ends the ranks and says why.
constexpr double kGraceSeconds = 60;

// In a bracket argument CMake expands nothing.
std::string literal(const std::string& text) {
  std::string equals = "=";
  while ((text + "]").find("]" + equals + "]") != std::string::npos) equals += '=';
  return fmt::format("[{0}[{1}]{0}]", equals, text);
}

std::string numbered_resources(std::size_t count) {
  Strings list;
  while (list.size() < count) list.push_back(fmt::format(R"({{"id":"{}"}})", list.size()));
  return "[" + join(list, ",") + "]";
}

std::vector<std::size_t> assigned(const char* kind) {
  std::vector<std::size_t> places;
  while (const auto id =
             Regex(R"(^id:(\d{1,6}),)")
                 .capture(variable(fmt::format("CTEST_RESOURCE_GROUP_{}_{}", places.size(), kind))))
    places.push_back(std::stoul(*id));
  return places;
}

std::string needs(const Job& job, const Configuration& configuration, std::size_t all_nodes) {
  if (const std::size_t nodes = nodes_to_assign(job, configuration); nodes != 0 && nodes <= all_nodes)
    return fmt::format("RESOURCE_GROUPS {},nodes:1", nodes);
  if (all_nodes != 0 || job.has_case_with(&CaseTraits::times_links)) return "RUN_SERIAL ON";
  return fmt::format("PROCESSORS {}{}", processors_of(job),
                     configuration.launch.gpus.is_shared
                         ? fmt::format(" RESOURCE_GROUPS {},gpus:1", configuration.launch.gpus.used)
                         : "");
}

// A job that takes turns at a pool of cores may have to wait for all the others.
std::string time_limit(const Plan& plan) {
  const double alone = plan.limits.suite_seconds + kGraceSeconds;
  return fmt::format(
      "set(time_limit {})\nif(NOT \"$ENV{{{}}}\" STREQUAL \"\")\n  set(time_limit {})\nendif()\n", alone,
      kCorePoolVariable, alone * static_cast<double>(plan.jobs.size()));
}

}  // namespace

unsigned processors_of(const Job& job) {
  int most = 1;
  for (const PlannedCase& planned : job.cases) most = std::max(most, planned.ranks);
  return cores_for(most, job.level);
}

std::string resource_file(const Plan& plan) {
  std::size_t gpus = 0;
  for (const Configuration& configuration : plan.configurations)
    gpus = std::max(gpus, configuration.launch.gpus.all.size());
  return fmt::format(R"({{"version":{{"major":1,"minor":0}},"local":[{{"gpus":{},"nodes":{}}}]}})",
                     numbered_resources(gpus), numbered_resources(assignable_nodes(plan))) +
         "\n";
}

LaunchSetup with_assigned_resources(LaunchSetup launch) {
  for (const std::size_t place : assigned("NODES"))
    launch.recipe.hosts.push_back(launch.allocation.at(place));
  if (!launch.gpus.is_shared) return launch;
  const Strings& all = launch.gpus.all;
  Strings gpus;
  for (std::size_t place : assigned("GPUS")) {
    // A stack whose `env` names fewer GPUs than another's stays within them.
    while (contains(gpus, all.at(place % all.size()))) ++place;
    gpus.push_back(all.at(place % all.size()));
  }
  if (!gpus.empty()) launch.recipe.environment[launch.gpus.variable] = join(gpus, ",");
  return launch;
}

std::string ctest_file(const Plan& plan, const fs::path& gamut, const fs::path& out) {
  std::string file = "# Written by gamut: one test for each configuration and suite.\n" + time_limit(plan);
  const std::size_t nodes = assignable_nodes(plan);
  const auto shares_gpus = [](const Configuration& each) { return each.launch.gpus.is_shared; };
  if (nodes != 0 || std::ranges::any_of(plan.configurations, shares_gpus))
    file += fmt::format("set(CTEST_RESOURCE_SPEC_FILE {})\n", literal(out / kResourceFile));
  for (const Job& job : plan.jobs) {
    const Configuration& configuration = plan.configurations.at(job.configuration);
    const std::string test = literal(test_name(configuration, job));
    const Strings labels{
        job.suite,           configuration.transport, configuration.launcher, name(configuration.device),
        configuration.stack, name(job.level)};
    file += fmt::format("add_test({} {} work {})\n", test, literal(gamut), literal(out / job.folder));
    file += fmt::format(
        "set_tests_properties({} PROPERTIES LABELS {} {} COST {} TIMEOUT ${{time_limit}} SKIP_RETURN_CODE {} "
        "FIXTURES_REQUIRED gamut)\n",
        test, literal(join(labels, ";")), needs(job, configuration, nodes), expected_cost(job, configuration),
        kSkipStatus);
    // Such a job first checks that there is memory enough, so two must not check at once.
    if (job.has_case_with(&CaseTraits::fills_memory))
      file += fmt::format("set_tests_properties({} PROPERTIES RESOURCE_LOCK memory)\n", test);
  }
  file += fmt::format("add_test({} {} record {})\n", kRecordTest, literal(gamut), literal(out));
  file += fmt::format("set_tests_properties({} PROPERTIES FIXTURES_CLEANUP gamut TIMEOUT 600 LABELS {})\n",
                      kRecordTest, literal(join(all_names<Level>(), ";")));
  return file;
}

}  // namespace gamut
