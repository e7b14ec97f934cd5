// The search, on simulated histories.
#include <gmock/gmock.h>

#include <random>

#include "harness/commands/bisect/search.h"
#include "harness/commands/bisect/settings.h"
#include "harness/judge/diagnose.h"
#include "harness/support/errors.h"

namespace gamut {
namespace {

using testing::ElementsAre;

Trial trial_with(const std::string& sign, const std::string& known_issue = "") {
  Trial trial;
  trial.cases["case"] = {sign.empty() ? Verdict::pass : Verdict::fail, sign, "", {}, "", known_issue, ""};
  return trial;
}

Symptom sought() {
  return *symptom_between(trial_with(""), trial_with("sought"), "", false);
}

Boundary search(int count, bool is_fix, double confidence, const std::function<std::string(int)>& sign_at) {
  std::vector<Point> points(count);
  for (int i = 0; i < count; ++i) points[i] = std::to_string(i);
  Trials trials([&](const Point& point) { return trial_with(sign_at(std::stoi(point))); });
  const Ends ends{points.front(), points.back(), is_fix};
  while (trials.another(ends.bad()).cases.at("case").sign.empty()) {
  }
  Evidence evidence(trials, sought(), confidence);
  ListHistory history(points);
  return find_change(history, ends, evidence);
}

TEST(Bisect, FindsEachBreakAndEachFixInFewRuns) {
  for (int change = 1; change < 64; ++change) {
    for (const bool is_fix : {false, true}) {
      int runs = 0;
      const auto sign_at = [&](int point) { return ++runs, (point >= change) != is_fix ? "sought" : ""; };
      EXPECT_EQ(search(64, is_fix, 0.95, sign_at).after, std::to_string(change));
      EXPECT_LE(runs, 2 + 6 + 7);
    }
  }
}

TEST(Bisect, AnotherFailureIsNeitherSide) {
  const auto sign_at = [](int point) {
    return point == 4 || point == 5 ? "other" : point >= 7 ? "sought" : "";
  };
  EXPECT_EQ(search(10, false, 0.95, sign_at).after, "7");
  const Boundary hidden =
      search(10, false, 0.95, [&](int point) { return point == 6 ? "other" : sign_at(point); });
  EXPECT_THAT(hidden.before, ElementsAre("3"));
  EXPECT_THAT(hidden.skipped, ElementsAre("4", "5", "6"));
}

TEST(Bisect, AFlakyTestMisleadsNoMoreOftenThanIsStated) {
  constexpr int kSearches = 100;
  const auto misled = [](double rate, double confidence) {
    int wrong = 0;
    for (int seed = 0; seed < kSearches; ++seed) {
      std::mt19937 random(seed);
      const int change = 1 + seed % 15;
      const bool is_fix = seed % 2 != 0;
      const auto sign_at = [&](int point) {
        return (point >= change) != is_fix && std::bernoulli_distribution(rate)(random) ? "sought" : "";
      };
      wrong += static_cast<int>(search(16, is_fix, confidence, sign_at).after != std::to_string(change));
    }
    return wrong;
  };
  for (const double rate : {0.2, 0.5, 0.8}) EXPECT_LE(misled(rate, 0.95), 5) << rate;
  EXPECT_GT(misled(0.5, 0), 20);
}

TEST(Bisect, AKnownIssueIsTheSymptomOnlyIfAskedFor) {
  EXPECT_FALSE(symptom_between(trial_with(""), trial_with("old", "known"), "", false));
  EXPECT_TRUE(symptom_between(trial_with(""), trial_with("old", "known"), "", true));
  EXPECT_TRUE(symptom_between(trial_with(""), trial_with("old", "known"), "old", false));
  EXPECT_FALSE(symptom_between(trial_with("same"), trial_with("same"), "", true));
}

TEST(Bisect, FindsTheSettingsThatActTogether) {
  Strings names;
  for (char name = 'A'; name <= 'Z'; ++name) names.emplace_back(1, name);
  for (unsigned seed = 0; seed < 30; ++seed) {
    Strings culprits;
    std::ranges::sample(names, std::back_inserter(culprits), 1 + seed % 4, std::mt19937(seed));
    Trials trials([&](const Point& point) {
      return trial_with(std::ranges::includes(split(point, ' '), culprits) ? "sought" : "");
    });
    trials.first(point_of(names));
    Evidence evidence(trials, sought(), 0.95);
    EXPECT_EQ(fewest_settings(names, evidence), culprits);
  }
}

TEST(Bisect, ReadsAnEnvironmentAsShellsWriteIt) {
  const TemporaryFolder folder;
  const auto read = [&](const std::string& text) {
    replace_file(folder.path() / "env", text);
    return read_environment_file(folder.path() / "env");
  };
  const Environment wanted{{"A", "1=2"}, {"B", "x y"}};
  EXPECT_EQ(read("\xef\xbb\xbf# note\r\nA=1=2\r\n\r\nexport B='x y'\nPWD=/\nBASH_FUNC_m%%=() { a\n b\n}\n"),
            wanted);
  EXPECT_EQ(read("A=1=2 # as it was\rB=\"x y\"  # too\r"), wanted);
  EXPECT_EQ(read(std::string("A=1=2\0B=x y\0", 12)), wanted);
  EXPECT_THAT([&] { read("A=1\nnonsense\n"); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("env:2: ")));
}

}  // namespace
}  // namespace gamut
