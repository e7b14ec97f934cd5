#include <gmock/gmock.h>

#include <pugixml.hpp>

#include "harness/record/case_shelf.h"
#include "harness/record/json_value.h"
#include "harness/record/junit.h"
#include "tests/unit/made_runs.h"
#include "tests/unit/shipped.h"

namespace gamut {
namespace {

TEST(CaseShelf, GivesBackEveryFieldAlsoFromItsFile) {
  std::vector<CaseResult> cases;
  read_run(source_dir() / "results" / "baselines" / "default.json.gz",
           [&](std::size_t configuration, const std::string& /*suite*/, CaseResult&& result) {
             if (configuration == 0 && (is_failure(result.verdict) || !result.metrics.empty()))
               cases.push_back(std::move(result));
           });
  ASSERT_GT(cases.size(), 100U);
  cases.front().is_reconstructed = true;
  // With this text, the second configuration no longer fits in memory.
  cases.back().detail.assign(std::size_t{9} << 20, 'x');
  CaseShelf shelf;
  constexpr std::size_t kConfigurations = 4;
  for (std::size_t configuration = 0; configuration < kConfigurations; ++configuration) {
    for (const CaseResult& result : cases) shelf.add(configuration, std::to_string(configuration), result);
  }
  const auto whole = [](const CaseResult& result) {
    return std::tuple(json_text(Audience::this_build, result), result.is_reconstructed,
                      result.traffic.stated_path);
  };
  for (std::size_t configuration = 0; configuration < kConfigurations; ++configuration) {
    ConfigurationResults loaded;
    shelf.load(configuration, loaded);
    EXPECT_TRUE(
        std::ranges::equal(loaded.suite(std::to_string(configuration)).cases, cases, {}, whole, whole));
  }
}

TEST(Junit, PastItsLimitItFoldsWhatIsExpectedAndKeepsEveryUnexpectedCase) {
  std::vector<CaseResult> cases;
  for (int i = 0; i < 100; ++i) {
    cases.push_back(made_case(fmt::format("p2p/passes/{}", i)));
    cases.push_back(unrun_case(fmt::format("p2p/excused/{}", i), Verdict::unsupported, Excuse::unsupported));
    cases.push_back(made_case(fmt::format("p2p/fails/{}", i), {FailureKind::wrong_data}));
  }
  const Results run = made_run(cases);
  const DataFiles data = shipped_data();
  JunitLimits limits;
  for (const unsigned tests : {300U, 201U, 102U, 102U}) {
    const std::string text = junit_xml(run, data, limits);
    pugi::xml_document document;
    ASSERT_TRUE(document.load_string(text.c_str()));
    EXPECT_LT(text.size(), limits.bytes);
    EXPECT_EQ(document.select_nodes("//testcase").size(), tests);
    EXPECT_EQ(document.first_child().attribute("tests").as_uint(), tests);
    EXPECT_EQ(document.select_nodes("//testcase[starts-with(@name, 'p2p/fails/')]/failure").size(), 100U);
    EXPECT_EQ(document.first_child().attribute("failures").as_uint(), 100U);
    limits.bytes = text.size();
  }
  EXPECT_THAT(junit_xml(run, data, {.cases = 299}), testing::HasSubstr("p2p: 100 cases passed"));
  EXPECT_THAT(junit_xml(run, data, {.bytes = 1}), testing::HasSubstr("p2p/fails/99"));
}

}  // namespace
}  // namespace gamut
