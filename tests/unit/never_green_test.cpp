// Adding a failure to a run never turns it green, by any route.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "tests/unit/shipped.h"

#include "harness/accept/acceptance.h"
#include "harness/compare/compare.h"
#include "harness/judge/identify.h"
#include "harness/record/collect.h"
#include "harness/record/journal.h"
#include "harness/record/merge.h"
#include "harness/record/results_json.h"
#include "harness/report/table.h"

namespace gamut {
namespace {

constexpr unsigned kSeeds = 300;
constexpr std::size_t kCases = 3;

// A plan of one configuration and two suites, and what happened in each case.
struct World {
  Plan plan;
  std::map<std::string, CaseResult> cases;
};

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  bool one_in(unsigned chances) { return random_() % chances == 0; }

  // Its text is one that a known defect or the baseline may have too.
  Failure failure() {
    const auto kind = static_cast<FailureKind>(random_() % protocol::kFailureKindNames.size());
    return {.kind = kind, .rank = 0, .text = one_in(2) ? "apples" : "pears"};
  }

  Plan plan() {
    Plan plan;
    plan.strict = one_in(8);
    Configuration& configuration = plan.configurations.emplace_back();
    configuration.id = "ours/ucx/mpirun/cuda";
    configuration.device = kRealCuda;
    plan.left_out[configuration.id] = {};
    if (one_in(4)) configuration.required.must_pass = {"a/0"};
    for (const char* id : {"first", "second"}) {
      KnownDefect& defect = configuration.required.known_defects.emplace_back();
      defect.id = defect.title = defect.reason = id;
      defect.cases = {one_in(2) ? "*" : "a/*"};
      defect.kinds = {failure().kind, failure().kind, failure().kind};
      defect.symptom = failure().text;
      defect.intermittent = one_in(2);
    }
    for (const std::string suite : {"a", "b"}) {
      Job& job = plan.jobs.emplace_back();
      job.suite = job.folder = suite;
      job.binary = "suite";
      for (std::size_t i = 0; i < kCases; ++i)
        job.cases.push_back({.name = fmt::format("{}/{}", suite, i), .ranks = 2, .advice = one_in(5)});
    }
    return plan;
  }

  World world(const Plan& plan) {
    World world{plan, {}};
    for (const Job& job : plan.jobs) {
      for (const PlannedCase& planned : job.cases) {
        CaseResult& result = world.cases[planned.name] = passed_case(planned.name);
        if (one_in(20)) result.verdict = Verdict::unsupported;
        if (one_in(25)) result.block("no reason");
        while (result.verdict != Verdict::unsupported && one_in(7)) result.add(failure());
        result.traffic = one_in(15) ? Traffic{0, 9} : Traffic{9, 0};
      }
    }
    return world;
  }

  std::string case_name() { return fmt::format("{}/{}", one_in(2) ? "a" : "b", random_() % kCases); }

 private:
  std::mt19937 random_;
};

class NeverGreen : public testing::Test {
 protected:
  // By way of the journals, as in a run.
  Results run(const World& world, Unstarted unstarted = Unstarted::missing,
              const std::string& left_out = "") const {
    const TemporaryFolder out;
    for (const Job& job : world.plan.jobs) {
      if (job.suite == left_out) continue;
      fs::create_directories(out.path() / job.folder);
      std::vector<CaseResult> results;
      for (const PlannedCase& planned : job.cases)
        identify(results.emplace_back(world.cases.at(planned.name)), world.plan.configurations.at(0), data_);
      const Journal journal(out.path() / job.folder);
      journal.start(results);
      journal.finish();
    }
    return collect_results(world.plan, out.path(), data_, unstarted);
  }

  StoredRun stored(const Results& results) const {
    write_results_json(results, data_, folder_.path() / "results.json");
    return load_run(folder_.path());
  }

  ExitStatus status_of_merge(std::vector<StoredRun> runs) const {
    return RunReport(merged_runs(std::move(runs), ".").view(), data_).status();
  }

  // `other` is the run that this one is compared or merged with.
  std::map<std::string, ExitStatus> statuses(const World& world, const World& other) const {
    const Results results = run(world);
    const StoredRun ours = stored(results);
    const StoredRun theirs = stored(run(other));
    Results with_baseline = results;
    hold_to_baseline(theirs.results, with_baseline, {}, world.plan.strict);
    Results accepted = ours.results;
    Requirement requirement;
    requirement.cases = {"a/*"};
    accepted.acceptance = judge_acceptance({requirement}, accepted, roles_);
    return {{"run", exit_status(results)},
            {"stored", exit_status(ours.results)},
            {"page", RunReport(ours.results, data_).status()},
            {"ctest -R", exit_status(run(world, Unstarted::left_out, other.plan.jobs.at(1).suite))},
            {"baseline", exit_status(with_baseline)},
            {"merge after baseline", status_of_merge({stored(with_baseline), theirs})},
            {"merge", status_of_merge({ours, theirs})},
            {"merge, the other way", status_of_merge({theirs, ours})},
            {"compare", compare(theirs.results, ours.results, {}).exit_status()},
            {"accept", accepted.acceptance.at(0).is_met ? kAsExpected : kUnexpected}};
  }

  DataFiles data_;
  CaseRoles roles_ = shipped_data().cases;
  TemporaryFolder folder_;
};

TEST_F(NeverGreen, AfterAnyFailureIsAdded) {
  std::map<std::string, std::set<bool>> colours_seen;
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    Generator generator(seed);
    const Plan plan = generator.plan();
    World world = generator.world(plan);
    const World other = generator.one_in(2) ? world : generator.world(plan);
    const auto before = statuses(world, other);
    CaseResult& victim = world.cases.at(generator.case_name());
    // A case that did not run can have no failure.
    if (victim.verdict == Verdict::unsupported) continue;
    victim.add(generator.failure());
    for (const auto& [route, status] : statuses(world, other)) {
      colours_seen[route].insert(before.at(route) == kAsExpected);
      EXPECT_TRUE(before.at(route) == kAsExpected || status != kAsExpected) << route << ", seed " << seed;
    }
  }
  for (const auto& [route, colours] : colours_seen)
    EXPECT_EQ(colours.size(), 2U) << route << " was never both red and green";
}

TEST_F(NeverGreen, AfterAFailureThatNothingExplains) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    Generator generator(seed);
    World world = generator.world(generator.plan());
    const World other = world;
    CaseResult& victim = world.cases.at("a/1");
    if (!was_tested(victim.verdict)) continue;
    victim.add({.kind = generator.one_in(2) ? FailureKind::misuse : FailureKind::error, .text = "plums"});
    for (const auto& [route, status] : statuses(world, other))
      EXPECT_NE(status, kAsExpected) << route << ", seed " << seed;
  }
}

}  // namespace
}  // namespace gamut
