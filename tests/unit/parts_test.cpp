#include "harness/work/parts.h"

#include <gmock/gmock.h>

#include <future>
#include <random>

#include "harness/batch/core_pool.h"
#include "harness/work/sampling.h"

namespace gamut {
namespace {

KnownDefect defect_of_cases(const std::string& cases, FailureKind kind) {
  KnownDefect defect;
  defect.id = cases;
  defect.cases = {cases};
  defect.kinds = {kind};
  return defect;
}

WorkOrder random_order(unsigned seed) {
  std::mt19937 random(seed);
  WorkOrder order;
  order.configuration.required.known_defects = {defect_of_cases("s/crashes/*", FailureKind::crash),
                                                defect_of_cases("s/hangs/*", FailureKind::hang)};
  for (unsigned left = 1 + random() % 2000; left != 0; --left) {
    const unsigned dice = random() % 400;
    const char* family = dice < 9 ? "crashes" : "sound";
    PlannedCase planned{fmt::format("s/{}/{}", dice == 9 ? "hangs" : family, left),
                        2 + static_cast<int>(random() % 2)};
    planned.is_unsupported = random() % 5 == 0;
    planned.owns_launch = dice == 10;
    order.job.cases.push_back(planned);
  }
  return order;
}

std::set<Strings> samples_of(const WorkOrder& order) {
  std::set<Strings> samples;
  for (const SampledFamily& family : sampled_families(order)) samples.insert({family.sample, family.rest});
  return samples;
}

TEST(Parts, EachCaseIsInOnePartAndTheSamplesStayTheSame) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    const WorkOrder whole = random_order(seed);
    std::multiset<std::string> planned;
    for (const PlannedCase& each : whole.job.cases) planned.insert(each.name);
    std::multiset<std::string> in_parts;
    std::set<Strings> samples;
    for (const Part& part : parts_of(whole)) {
      WorkOrder narrowed = whole;
      narrowed.job.cases = part.cases;
      samples.merge(samples_of(narrowed));
      EXPECT_LE(std::ranges::count(part.cases, false, &PlannedCase::is_unsupported), 400);
      for (const PlannedCase& each : part.cases) {
        in_parts.insert(each.name);
        EXPECT_EQ(part.expects_hang, is_expected_to_hang(each, whole.configuration)) << each.name;
      }
    }
    EXPECT_EQ(in_parts, planned) << seed;
    EXPECT_EQ(samples, samples_of(whole)) << seed;
  }
}

std::future<CoreLease> lease_later(const CorePool& pool, const CoreRequest& request) {
  return std::async(std::launch::async, [path = pool.path(), request] { return CoreLease(path, request); });
}

bool is_still_waiting(const std::future<CoreLease>& lease) {
  return lease.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout;
}

TEST(CorePool, ALaunchWaitsUntilEnoughCoresAreGivenBack) {
  const CorePool pool(4);
  const CoreLease first(pool.path(), {.cores = 2});
  std::optional<CoreLease> second(std::in_place, pool.path(), CoreRequest{.cores = 2});
  std::future<CoreLease> whole_machine = lease_later(pool, {.cores = 8});
  EXPECT_TRUE(is_still_waiting(whole_machine));
  first.give_back_cores();
  EXPECT_TRUE(is_still_waiting(whole_machine));
  second.reset();
  whole_machine.get();
}

TEST(CorePool, OnlySoManyLaunchesAreUnderWayWithoutCores) {
  const CorePool pool(1);
  std::vector<CoreLease> finalizing;
  while (finalizing.size() < 6) finalizing.emplace_back(pool.path(), CoreRequest()).give_back_cores();
  std::future<CoreLease> one_more = lease_later(pool, {});
  EXPECT_TRUE(is_still_waiting(one_more));
  finalizing.pop_back();
  one_more.get();
}

}  // namespace
}  // namespace gamut
