#include "harness/plan/ctest_file.h"

#include <fmt/format.h>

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

std::string ctest_file(const Plan& plan, const fs::path& gamut, const fs::path& out) {
  std::string file = "# Written by gamut: one test for each configuration and suite.\n";
  for (const Job& job : plan.jobs) {
    const Configuration& configuration = plan.configurations.at(job.configuration);
    const std::string test = literal(test_name(configuration, job));
    const Strings labels{job.suite, configuration.transport, configuration.launcher, configuration.device,
                         configuration.stack};
    int processors = 1;
    for (const PlannedCase& planned : job.cases) processors = std::max(processors, planned.ranks);
    file += fmt::format("add_test({} {} work {})\n", test, literal(gamut), literal(out / job.folder));
    file += fmt::format(
        "set_tests_properties({} PROPERTIES LABELS {} PROCESSORS {} TIMEOUT {} SKIP_RETURN_CODE {} "
        "FIXTURES_REQUIRED gamut)\n",
        test, literal(join(labels, ";")), processors, plan.limits.suite_seconds + kGraceSeconds, kSkipStatus);
  }
  file += fmt::format("add_test({} {} record {})\n", kRecordTest, literal(gamut), literal(out));
  file +=
      fmt::format("set_tests_properties({} PROPERTIES FIXTURES_CLEANUP gamut TIMEOUT 600)\n", kRecordTest);
  return file;
}

}  // namespace gamut
