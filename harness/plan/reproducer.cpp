#include "harness/plan/reproducer.h"

namespace gamut {

std::string reproducer(const WorkOrder& order, const Strings& cases) {
  int ranks = 2;
  Strings tests;
  for (const PlannedCase& planned : order.job.cases) {
    if (!contains(cases, planned.name)) continue;
    ranks = std::max(ranks, planned.ranks);
    tests.push_back(order.job.suite + "." + planned.name.substr(order.job.suite.size() + 1));
  }
  const std::string filter = "--gtest_filter=" + (tests.empty() ? "-*" : join(tests, ":"));
  return order.configuration.launch.command(ranks, {order.job.binary, filter}).shell_line();
}

}  // namespace gamut
