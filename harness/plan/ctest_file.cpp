#include "harness/plan/ctest_file.h"

#include <fmt/format.h>

#include "harness/plan/allocation.h"
#include "harness/plan/whole_machine.h"
#include "harness/support/regex.h"

namespace gamut {
namespace {

// Beyond the worker's own deadline, so that it is the worker that ends the ranks and says why.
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

// The places of those of one kind that this test has got.
std::vector<std::size_t> dealt(const char* kind) {
  std::vector<std::size_t> places;
  while (const auto id =
             Regex(R"(^id:(\d{1,6}),)")
                 .capture(variable(fmt::format("CTEST_RESOURCE_GROUP_{}_{}", places.size(), kind))))
    places.push_back(std::stoul(*id));
  return places;
}

// What a test must have to itself.
std::string needs(const Job& job, const Configuration& configuration, std::size_t all_dealt_nodes) {
  if (const std::size_t nodes = nodes_to_deal(job, configuration); nodes != 0 && nodes <= all_dealt_nodes)
    return fmt::format("RESOURCE_GROUPS {},nodes:1", nodes);
  if (all_dealt_nodes != 0 || job.suite == kFabricSuite) return "RUN_SERIAL ON";
  int processors = 1;
  for (const PlannedCase& planned : job.cases) processors = std::max(processors, planned.ranks);
  if (job.level == level_choices().front()) processors = 1;  // it mostly waits for the MPI to start and end
  return fmt::format(
      "PROCESSORS {}{}", processors,
      configuration.shares_gpus ? fmt::format(" RESOURCE_GROUPS {},gpus:1", configuration.gpus_used) : "");
}

}  // namespace

std::string resource_file(const Plan& plan) {
  std::size_t gpus = 0;
  for (const Configuration& configuration : plan.configurations)
    gpus = std::max(gpus, configuration.gpus.size());
  return fmt::format(R"({{"version":{{"major":1,"minor":0}},"local":[{{"gpus":{},"nodes":{}}}]}})",
                     numbered_resources(gpus), numbered_resources(dealt_nodes(plan))) +
         "\n";
}

void take_dealt_nodes(Configuration& configuration) {
  for (const std::size_t place : dealt("NODES"))
    configuration.launch.hosts.push_back(configuration.allocation.at(place));
}

void take_dealt_gpus(Configuration& configuration) {
  Strings gpus;
  for (std::size_t place : configuration.shares_gpus ? dealt("GPUS") : std::vector<std::size_t>()) {
    // A stack whose `env` names fewer GPUs than another's stays within them.
    while (contains(gpus, configuration.gpus.at(place % configuration.gpus.size()))) ++place;
    gpus.push_back(configuration.gpus.at(place % configuration.gpus.size()));
  }
  if (!gpus.empty()) configuration.launch.environment["CUDA_VISIBLE_DEVICES"] = join(gpus, ",");
}

std::string ctest_file(const Plan& plan, const fs::path& gamut, const fs::path& out) {
  std::string file = "# Written by gamut: one test for each configuration and suite.\n";
  const std::size_t nodes = dealt_nodes(plan);
  if (nodes != 0 || std::ranges::any_of(plan.configurations, &Configuration::shares_gpus))
    file += fmt::format("set(CTEST_RESOURCE_SPEC_FILE {})\n", literal(out / kResourceFile));
  for (const Job& job : plan.jobs) {
    const Configuration& configuration = plan.configurations.at(job.configuration);
    const std::string test = literal(test_name(configuration, job));
    const Strings labels{
        job.suite, configuration.transport, configuration.launcher, configuration.device, configuration.stack,
        job.level};
    file += fmt::format("add_test({} {} work {})\n", test, literal(gamut), literal(out / job.folder));
    file += fmt::format(
        "set_tests_properties({} PROPERTIES LABELS {} {} TIMEOUT {} SKIP_RETURN_CODE {} "
        "FIXTURES_REQUIRED gamut)\n",
        test, literal(join(labels, ";")), needs(job, configuration, nodes),
        plan.limits.suite_seconds + kGraceSeconds, kSkipStatus);
    // Each of these sees whether there is memory enough, so two must not look at once.
    if (job.suite == "large")
      file += fmt::format("set_tests_properties({} PROPERTIES RESOURCE_LOCK memory)\n", test);
  }
  file += fmt::format("add_test({} {} record {})\n", kRecordTest, literal(gamut), literal(out));
  file += fmt::format("set_tests_properties({} PROPERTIES FIXTURES_CLEANUP gamut TIMEOUT 600 LABELS {})\n",
                      kRecordTest, literal(join(level_choices(), ";")));
  return file;
}

}  // namespace gamut
