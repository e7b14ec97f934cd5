#include <gmock/gmock.h>

#include "harness/judge/diagnose.h"
#include "harness/judge/expectation.h"
#include "harness/judge/verdicts.h"
#include "tests/unit/fake_ranks.h"
#include "tests/unit/shipped.h"

namespace gamut {
namespace {

using testing::HasSubstr;

TEST(Diagnoses, ErrorsAreToldFromChatter) {
  const Knowledge knowledge = shipped_knowledge();
  EXPECT_TRUE(is_error_line("[n:1] ORTE_ERROR_LOG: Out of resource", knowledge));
  EXPECT_TRUE(is_error_line("\x1b[31mError\x1b[0m", knowledge));
  EXPECT_FALSE(is_error_line("rdmacm_cm.c:928  UCX  DIAG  rdma_create_event_channel failed", knowledge));
  EXPECT_FALSE(is_error_line("host terror01 is ready", knowledge));
}

TEST(Judge, SilenceIsNeverAPass) {
  FakeRanks ranks;
  ranks.begin("a/b");
  ranks.transcript.add_event(0, FakeRanks::kEnd);
  ranks.transcript.add_event(1, R"({"event":"end","ipc_by)");
  ranks.finalize();
  EXPECT_EQ(judge_case(ranks.transcript, 0).verdict, Verdict::blocked);
}

TEST(Judge, RanksThatWakeAsTheyAreCancelledHaveStillHung) {
  FakeRanks ranks;
  ranks.begin("a/b");
  ranks.transcript.ending = Ending::no_progress;
  ranks.all(FakeRanks::kEnd);
  ranks.finalize();
  EXPECT_EQ(judge_case(ranks.transcript, 0).verdict, Verdict::hang);
  EXPECT_EQ(ranks.transcript.processes.at(1).stage, Stage::ready);
}

TEST(Judge, ADeathJustAfterACaseIsStillThatCases) {
  FakeRanks ranks;
  ranks.begin("a/b");
  ranks.all(FakeRanks::kEnd);
  ranks.die();
  EXPECT_EQ(judge_case(ranks.transcript, 0).verdict, Verdict::crash);
  EXPECT_FALSE(judge_finish(ranks.transcript));
}

TEST(Judge, ALauncherThatFailsAfterItsRanksIsTheLaunchs) {
  FakeRanks ranks;
  ranks.begin("a/b");
  ranks.all(FakeRanks::kEnd);
  ranks.finalize();
  ranks.transcript.launcher_exit.signal = SIGSEGV;
  EXPECT_EQ(judge_case(ranks.transcript, 0).verdict, Verdict::pass);
  EXPECT_EQ(judge_finish(ranks.transcript).value().verdict, Verdict::crash);
}

TEST(Judge, RanksThatAreNotWhatWasAskedForBlockTheLaunch) {
  const auto problem = [](std::string RankFacts::*fact) {
    FakeRanks ranks;
    ranks.begin("a/b");
    ranks.transcript.ranks.at(1).*fact = "other";
    return judge_start(ranks.transcript, FakeRanks::configuration()).value_or(CaseResult()).detail;
  };
  EXPECT_EQ(problem(&RankFacts::library_version), "");
  EXPECT_THAT(problem(&RankFacts::host), HasSubstr("placement"));
  EXPECT_THAT(problem(&RankFacts::gpu), HasSubstr("placement"));
  EXPECT_THAT(problem(&RankFacts::device), HasSubstr("the device is to be 'soft'"));
  EXPECT_THAT(problem(&RankFacts::foreign_cuda), HasSubstr("cannot be mixed"));
}

TEST(Judge, AFloodOfOutputDoesNotHideAnError) {
  Transcript transcript;
  for (int i = 0; i < 50000; ++i)
    transcript.add_output("chatter " + std::string(i % 250, 'a') + " " + std::string(i / 250, 'b'), false);
  transcript.add_output("error", true);
  EXPECT_LT(transcript.output.size(), 30000U);
  EXPECT_TRUE(transcript.output.back().is_error);
}

TEST(Expectation, BlockedIsExpectedOnlyOnATransportThatNobodyNamed) {
  Configuration configuration;
  configuration.blocked = "no card";
  CaseResult result;
  result.name = "a/b";
  const auto expected = [&] {
    apply_expectations(result, configuration, false);
    return result.expected;
  };
  EXPECT_FALSE(expected());
  configuration.named = false;
  EXPECT_TRUE(expected());
  configuration.require = {"a/*"};
  EXPECT_FALSE(expected());
}

}  // namespace
}  // namespace gamut
