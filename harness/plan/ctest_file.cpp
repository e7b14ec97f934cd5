#include "harness/plan/ctest_file.h"

#include <fmt/format.h>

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

}  // namespace

std::string resource_file(const Plan& plan) {
  Strings gpus;
  for (const Configuration& configuration : plan.configurations) {
    while (gpus.size() < configuration.gpus.size())
      gpus.push_back(fmt::format(R"({{"id":"{}"}})", gpus.size()));
  }
  return R"({"version":{"major":1,"minor":0},"local":[{"gpus":[)" + join(gpus, ",") + "]}]}\n";
}

void take_dealt_gpus(Configuration& configuration) {
  Strings dealt;
  for (std::size_t group = 0; configuration.shares_gpus && group < configuration.gpus_used; ++group) {
    const auto id =
        Regex(R"(^id:(\d{1,4}),)").capture(variable(fmt::format("CTEST_RESOURCE_GROUP_{}_GPUS", group)));
    if (!id) return;
    // A stack whose `env` names fewer GPUs than another's stays within them.
    std::size_t place = std::stoul(*id);
    while (contains(dealt, configuration.gpus.at(place % configuration.gpus.size()))) ++place;
    dealt.push_back(configuration.gpus.at(place % configuration.gpus.size()));
  }
  if (!dealt.empty()) configuration.launch.environment["CUDA_VISIBLE_DEVICES"] = join(dealt, ",");
}

std::string ctest_file(const Plan& plan, const fs::path& gamut, const fs::path& out) {
  std::string file = "# Written by gamut: one test for each configuration and suite.\n";
  if (std::ranges::any_of(plan.configurations, &Configuration::shares_gpus))
    file += fmt::format("set(CTEST_RESOURCE_SPEC_FILE {})\n", literal(out / kResourceFile));
  for (const Job& job : plan.jobs) {
    const Configuration& configuration = plan.configurations.at(job.configuration);
    const std::string test = literal(test_name(configuration, job));
    const Strings labels{
        job.suite, configuration.transport, configuration.launcher, configuration.device, configuration.stack,
        job.level};
    int processors = 1;
    for (const PlannedCase& planned : job.cases) processors = std::max(processors, planned.ranks);
    if (job.level == level_choices().front()) processors = 1;  // it mostly waits for the MPI to start and end
    file += fmt::format("add_test({} {} work {})\n", test, literal(gamut), literal(out / job.folder));
    file += fmt::format(
        "set_tests_properties({} PROPERTIES LABELS {} PROCESSORS {} TIMEOUT {} SKIP_RETURN_CODE {} "
        "FIXTURES_REQUIRED gamut)\n",
        test, literal(join(labels, ";")), processors, plan.limits.suite_seconds + kGraceSeconds, kSkipStatus);
    // Each of these sees whether there is memory enough, so two must not look at once.
    if (job.suite == "large")
      file += fmt::format("set_tests_properties({} PROPERTIES RESOURCE_LOCK memory)\n", test);
    if (configuration.shares_gpus)
      file += fmt::format("set_tests_properties({} PROPERTIES RESOURCE_GROUPS {},gpus:1)\n", test,
                          configuration.gpus_used);
  }
  file += fmt::format("add_test({} {} record {})\n", kRecordTest, literal(gamut), literal(out));
  file += fmt::format("set_tests_properties({} PROPERTIES FIXTURES_CLEANUP gamut TIMEOUT 600 LABELS {})\n",
                      kRecordTest, literal(join(level_choices(), ";")));
  return file;
}

}  // namespace gamut
