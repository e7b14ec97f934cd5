// The generator of the suite `generated`, without an MPI.
#include <gmock/gmock.h>

#include "suites/lib/program/sample.h"
#include "suites/lib/program/triggers.h"
#include "suites/support/trigger_features.h"

namespace gamut::program {
namespace {

Program program_of(const std::string& name, const Seed& seed = {}) {
  for (const SampleCase& sample : sample_cases()) {
    if (sample.name == name) return generate(sample, seed);
  }
  throw std::runtime_error("there is no case " + name);
}

TEST(Generator, MakesValidProgramsThatSurviveAsText) {
  for (const SampleCase& sample : sample_cases()) {
    if (!sample.is_mixed) continue;
    const Program program = generate(sample, {7});
    EXPECT_TRUE(is_valid(program)) << sample.name;
    EXPECT_EQ(digest_of(from_text(to_text(program))), digest_of(program)) << sample.name;
  }
}

TEST(Generator, TheSeedAndTheRoundDecideTheProgram) {
  const auto digest = [](const Seed& seed) {
    return digest_of(program_of("generated/bcast/any_to_any", seed));
  };
  EXPECT_EQ(digest({1, 0}), digest({1, 0}));
  EXPECT_EQ((std::set{digest({1, 0}), digest({2, 0}), digest({1, 1}), digest({2, 1})}).size(), 4U);
}

TEST(Generator, TakesItsSizesFromTheLimitsOfTheStack) {
  std::set<long> sizes;
  for (const Operation& operation : program_of("generated/send/host_to_host", {1, 0, {3000}}).operations) {
    if (operation.size == Size::over_limit && !operation.has_derived_type()) sizes.insert(operation.bytes());
  }
  ASSERT_THAT(sizes, testing::Not(testing::IsEmpty()));
  EXPECT_THAT(sizes, testing::Each(testing::AllOf(testing::Gt(3000), testing::Le(3008))));
}

TEST(Generator, HasOnlyFeaturesThatATriggerMayName) {
  std::string pattern = "MPI_\\w+";
  for (const auto& feature : protocol::kTriggerFeatures)
    pattern += std::string("|") + feature.name + feature.values;
  Features all;
  for (const SampleCase& sample : sample_cases()) {
    if (!sample.is_mixed) continue;
    for (const Operation& operation : generate(sample, {}).operations)
      all.merge(features_of(operation, sample.ranks));
  }
  EXPECT_THAT(all, testing::Each(testing::MatchesRegex(pattern)));
  EXPECT_THAT(all, testing::Contains("window=odd_size"));
}

TEST(Validity, RefusesWhatTheStandardForbids) {
  const auto is_allowed = [](const std::function<void(Operation&)>& change) {
    Operation operation{"MPI_Allreduce", {{0, 1, 2}}};
    change(operation);
    return is_valid({3, 0, {operation}});
  };
  EXPECT_TRUE(is_allowed([](Operation& operation) { operation.in_place = true; }));
  EXPECT_FALSE(is_allowed([](Operation& operation) {
    operation.in_place = true;
    operation.communicator.first_group = 1;
  }));
  EXPECT_FALSE(is_allowed([](Operation& operation) {
    operation.send_type = operation.receive_type = types::contiguous(2, types::basic(1));
  }));
  EXPECT_FALSE(is_allowed([](Operation& operation) {
    operation.combiner = Combiner::band;
    operation.element = Element::real64;
  }));
  EXPECT_FALSE(is_allowed([](Operation& operation) { operation.communicator.members = {0, 3}; }));
}

TEST(Steering, TakesOutJustTheOperationsWithTheTrigger) {
  const Program whole = program_of("generated/allgather/host_to_host");
  const auto has_trigger = [](const Operation& operation) {
    return operation.in_place && operation.has_derived_type();
  };
  const Triggers triggers =
      read_triggers("one:avoid:mpi_bcast|mpi_allg*,in_place=yes,!types=plain;two:try:gpu");
  const Steered steered = steer_around(triggers.avoided, whole);
  const auto count = std::count_if(whole.operations.begin(), whole.operations.end(), has_trigger);
  ASSERT_GT(count, 0);
  EXPECT_EQ(steered.defects, Names(count, "one"));
  EXPECT_EQ(steered.program.operations.size() + count, whole.operations.size());
  EXPECT_THAT(steered.program.operations, testing::Each(testing::Not(testing::Truly(has_trigger))));
  EXPECT_NE(digest_of(steered.program), digest_of(whole));
}

}  // namespace
}  // namespace gamut::program
