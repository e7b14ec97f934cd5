// Sweeps: which settings a stack gets, which cases run under each, and when those count.
#include <gmock/gmock.h>

#include "tests/unit/shipped.h"

#include "harness/data_files/known_defects.h"
#include "harness/judge/sweeps.h"
#include "harness/plan/swept_cases.h"
#include "harness/support/errors.h"

namespace gamut {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

class Sweeping : public testing::Test {
 protected:
  // The values get the numbers from 0 up.
  void offer(const std::string& name, const Strings& values = {}, const std::string& value = "0") {
    Tunable& tunable = tunables_[name] = {(stack_.mpi == "openmpi" ? "OMPI_MCA_" : "") + name, value};
    for (const std::string& each : values)
      tunable.choices.push_back({each, std::to_string(tunable.choices.size())});
  }

  void use(const std::string& mpi, const std::string& transport) {
    stack_.mpi = mpi;
    stack_.transport = transport;
    stack_.launcher = "srun";
    for (const char* name :
         {"coll_tuned_use_dynamic_rules", "coll_tuned_priority", "MPIR_CVAR_DEVICE_COLLECTIVES"})
      offer(name);
  }

  std::vector<SweptSetting> settings(Sweep sweep = Sweep::algorithms) const {
    return settings_to_sweep(sweep, stack_, tunables_, inputs_);
  }

  static PlannedCase case_of(const std::string& name, const std::string& call, int ranks = 3) {
    return {.name = name,
            .ranks = ranks,
            .calls = {call},
            .traits = {.is_generated = name.starts_with("generated/")}};
  }

  // Returns "" for a case that runs, or else why it does not.
  std::string fate_of(const PlannedCase& planned, const SweptSetting& setting) const {
    const std::vector<PlannedCase> affected = cases_under(setting, {planned}, stack_, data_.sweeps);
    return affected.empty() ? "unaffected" : affected[0].withheld;
  }

  fs::path file(const std::string& text) const {
    replace_file(folder_.path() / "f.toml", text);
    return folder_.path() / "f.toml";
  }

  Strings stacks_with(const std::string& environment) const {
    return distinct(read_matrix(file("[[stack]]\nname = 's'\nenv = " + environment), data_, {"ipc"}).stacks);
  }

  Configuration stack_;
  Tunables tunables_;
  TemporaryFolder folder_;
  Matrix matrix_;
  PlanOptions options_;
  DataFiles data_ = shipped_data();
  Installation installation_;
  PlanInputs inputs_{matrix_, options_, data_, installation_};
};

TEST_F(Sweeping, TheSettingsAreThoseThatTheStackOffers) {
  use("openmpi", "tcp");
  EXPECT_THAT(settings(), IsEmpty());
  offer("coll_tuned_bcast_algorithm", {"ignore", "chain", "next_years"});
  const std::vector<SweptSetting> all = settings();
  EXPECT_THAT(distinct(all),
              ElementsAre("coll_tuned_bcast_algorithm=chain", "coll_tuned_bcast_algorithm=next_years"));
  EXPECT_EQ(all.at(1).environment.at("OMPI_MCA_coll_tuned_bcast_algorithm"), "next_years");
  EXPECT_EQ(all.at(1).readings.at("coll_tuned_bcast_algorithm"), "2");
  // Without this switch, Open MPI would ignore the algorithm.
  tunables_.erase("coll_tuned_use_dynamic_rules");
  EXPECT_THAT(settings(), IsEmpty());
}

TEST_F(Sweeping, OnlyTheCasesOfASettingsCallsRunUnderIt) {
  use("openmpi", "tcp");
  offer("coll_libnbc_ibcast_algorithm", {"chain"});
  const SweptSetting chain = settings().at(0);
  EXPECT_EQ(fate_of(case_of("collectives/ibcast", "MPI_Ibcast"), chain), "");
  EXPECT_EQ(fate_of(case_of("collectives/bcast_init", "MPI_Bcast_init"), chain), "");
  EXPECT_EQ(fate_of(case_of("generated/ibcast", "MPI_Ibcast"), chain), "");
  EXPECT_EQ(fate_of(case_of("collectives/bcast", "MPI_Bcast"), chain), "unaffected");
  EXPECT_EQ(fate_of(case_of("collectives/ibcast/on_1", "MPI_Ibcast", 1), chain), "unaffected");
  EXPECT_EQ(fate_of(case_of("collectives/ibcast/inter/x", "MPI_Ibcast"), chain), "unaffected");
}

TEST_F(Sweeping, AnAlgorithmIsNotJudgedOutsideItsStatedConditions) {
  use("openmpi", "tcp");
  offer("coll_tuned_allreduce_algorithm", {"ring", "recursive_doubling"});
  const std::vector<SweptSetting> all = settings();
  const PlannedCase ordered = case_of("collectives/allreduce/noncommutative", "MPI_Allreduce");
  EXPECT_THAT(fate_of(ordered, all.at(0)), HasSubstr("only for commutative operations"));
  EXPECT_EQ(fate_of(ordered, all.at(1)), "");
  EXPECT_EQ(fate_of(case_of("generated/allreduce", "MPI_Allreduce"), all.at(0)), "");
  EXPECT_EQ(operations_to_avoid(all.at(0), data_.sweeps), "outside-conditions:avoid:combiner=noncommutative");
  EXPECT_EQ(operations_to_avoid(all.at(1), data_.sweeps), "");
}

TEST_F(Sweeping, AGeneratedCaseIsWithheldIfItsOperationsCannotBeKeptWithinTheConditions) {
  use("openmpi", "tcp");
  offer("coll_tuned_alltoall_algorithm", {"two_proc"});
  const SweptSetting two = settings().at(0);
  EXPECT_EQ(fate_of(case_of("collectives/alltoall/on_2", "MPI_Alltoall", 2), two), "");
  EXPECT_THAT(fate_of(case_of("generated/alltoall", "MPI_Alltoall", 4), two), HasSubstr("exactly two ranks"));
}

TEST_F(Sweeping, MpichHasToRefuseACallUnlessTheAlgorithmIsKnownToFallBack) {
  use("mpich", "default");
  offer("MPIR_CVAR_ALLGATHER_INTRA_ALGORITHM", {"auto", "ring", "recursive_doubling"});
  const std::vector<SweptSetting> all = settings();
  EXPECT_EQ(all.at(0).environment.at("MPIR_CVAR_COLLECTIVE_FALLBACK"), "error");
  EXPECT_FALSE(all.at(1).environment.contains("MPIR_CVAR_COLLECTIVE_FALLBACK"));
  EXPECT_THAT(fate_of(case_of("collectives/allgather", "MPI_Allgather", 3), all.at(1)),
              HasSubstr("power of two"));
  EXPECT_EQ(fate_of(case_of("collectives/allgather/on_4", "MPI_Allgather", 4), all.at(1)), "");
}

TEST_F(Sweeping, MpichsAlgorithmsForNodesRunOnlyWhereTheyTakeEffect) {
  use("mpich", "default");
  offer("MPIR_CVAR_BCAST_INTRA_ALGORITHM", {"auto", "smp"});
  EXPECT_THAT(settings(), IsEmpty());
  offer("MPIR_CVAR_BCAST_POSIX_INTRA_ALGORITHM", {"mpir", "release_gather"});
  offer("MPIR_CVAR_POSIX_NUM_COLLS_THRESHOLD");
  const SweptSetting release_gather = settings().at(0);
  EXPECT_EQ(release_gather.readings.at("MPIR_CVAR_POSIX_NUM_COLLS_THRESHOLD"), "0");
  EXPECT_EQ(fate_of(case_of("collectives/bcast", "MPI_Bcast"), release_gather), "");
}

TEST_F(Sweeping, UccIsNotSweptOnSoftgpu) {
  use("openmpi", "ucx");
  offer("coll_ucc_enable");
  offer("coll_ucc_priority");
  const PlannedCase on_device = case_of("collectives/bcast/device_to_device", "MPI_Bcast");
  stack_.device = kRealCuda;
  EXPECT_EQ(fate_of(on_device, settings().at(0)), "");
  stack_.device = kSoftCuda;
  EXPECT_THAT(settings(), IsEmpty());
}

TEST_F(Sweeping, TheSizesOfMessagesFollowTheStacksLimitsAndTheSetting) {
  use("openmpi", "sm");
  offer("btl_sm_eager_limit", {}, "5000");
  offer("btl_sm_max_inline_send", {}, "300");
  offer("btl_vader_eager_limit", {}, "300");  // This synonym gets no settings of its own.
  offer("btl_tcp_eager_limit", {}, "70000");
  Strings limits;
  for (const SweptSetting& setting : settings(Sweep::protocols))
    limits.push_back(setting.name + " " + setting.environment.at(protocol::kMessageLimits));
  EXPECT_THAT(limits, ElementsAre("limits=own 300,5000", "btl_sm_eager_limit=256 256,300",
                                  "btl_sm_eager_limit=16384 300,16384"));
}

TEST_F(Sweeping, ACaseIsLeftOutOnlyIfAKnownDefectAlwaysStopsIt) {
  const PlannedCase planned = case_of("collectives/bcast", "MPI_Bcast");
  KnownDefect& defect = stack_.required.known_defects.emplace_back();
  defect.cases = {"*"};
  defect.kinds = {FailureKind::wrong_data};
  EXPECT_FALSE(is_always_stopped(planned, stack_));
  defect.kinds = {FailureKind::crash};
  EXPECT_TRUE(is_always_stopped(planned, stack_));
  EXPECT_FALSE(is_always_stopped(case_of("generated/bcast", "MPI_Bcast"), stack_));
  defect.intermittent = true;
  EXPECT_FALSE(is_always_stopped(planned, stack_));
}

TEST_F(Sweeping, EachRankHasToReadTheSettingBack) {
  stack_.required.readings = {{"UCX_RNDV_THRESH", "1K"}};
  RankFacts rank;
  EXPECT_THAT(setting_without_effect(rank, stack_), HasSubstr("did not report UCX_RNDV_THRESH"));
  for (const char* right : {"1K", "intra:1K,inter:1K"}) {
    rank.tunables["UCX_RNDV_THRESH"] = right;
    EXPECT_EQ(setting_without_effect(rank, stack_), "") << right;
  }
  for (const char* wrong : {"", "auto", "11K", "intra:1K,inter:auto"}) {
    rank.tunables["UCX_RNDV_THRESH"] = wrong;
    EXPECT_THAT(setting_without_effect(rank, stack_), HasSubstr("did not take effect")) << wrong;
  }
}

TEST_F(Sweeping, ARefusalWithdrawsACaseButHidesNoOtherFailure) {
  const Failure refusal{.kind = FailureKind::error, .text = "User set collective algorithm is not usable"};
  const auto verdict_after = [&](const Failures& failures) {
    CaseResult result = passed_case("collectives/bcast");
    for (const Failure& failure : failures) result.add(failure);
    withdraw_if_refused(result, stack_, data_.sweeps);
    return result.verdict;
  };
  EXPECT_EQ(verdict_after({refusal}), Verdict::fail);
  stack_.setting = "coll=basic";
  EXPECT_EQ(verdict_after({refusal}), Verdict::fail);
  stack_.setting = "MPIR_CVAR_BCAST_INTRA_ALGORITHM=tree";
  EXPECT_EQ(verdict_after({refusal}), Verdict::unsupported);
  EXPECT_EQ(verdict_after({refusal, {.kind = FailureKind::wrong_data, .text = "1 byte wrong"}}),
            Verdict::fail);
  EXPECT_EQ(verdict_after({{.kind = FailureKind::error, .text = "Message truncated"}}), Verdict::fail);

  stack_.setting = "rcache_rgpusm_rcache_size_limit=1";
  Failure printed{.kind = FailureKind::printed_error,
                  .text = "[h:1] Failed to register remote memory, rc=-1"};
  EXPECT_EQ(verdict_after({printed}), Verdict::unsupported);
  printed.text += "\ncuIpcOpenMemHandle failed";
  EXPECT_EQ(verdict_after({printed}), Verdict::noisy);
}

TEST_F(Sweeping, AKnownDefectHoldsOnlyWithEachOfItsSettings) {
  const std::string entry =
      "[[known_defect]]\nid = 'd'\ntitle = 't'\nevidence = 'e'\ncases = 'a/*'\nkind = 'hang'\n"
      "when = { stack = '*' }\nwith_env = { GAMUT_TEST_A = ['ring*', 1], GAMUT_TEST_B = '*' }";
  const KnownDefectEntry defect = read_known_defects(file(entry), data_).at(0);
  const auto holds_with = [&](const Environment& environment) {
    stack_.launch.recipe.environment = environment;
    return defect.on(stack_).has_value();
  };
  EXPECT_TRUE(holds_with({{"GAMUT_TEST_A", "ring_2"}, {"GAMUT_TEST_B", "x"}}));
  EXPECT_TRUE(holds_with({{"GAMUT_TEST_A", "1"}, {"GAMUT_TEST_B", "x"}}));
  EXPECT_FALSE(holds_with({{"GAMUT_TEST_A", "tree"}, {"GAMUT_TEST_B", "x"}}));
  EXPECT_FALSE(holds_with({{"GAMUT_TEST_A", "ring"}}));
}

TEST_F(Sweeping, EachListInEnvIsAnAxis) {
  EXPECT_THAT(stacks_with("{ A = [1, 'x'], B = ['y', 'z'], C = ['same'] }"),
              ElementsAre("s+A=1+B=y", "s+A=1+B=z", "s+A=x+B=y", "s+A=x+B=z"));
  EXPECT_THAT([&] { stacks_with("{ A = [] }"); }, ThrowsMessage<InputError>(HasSubstr("is empty")));
}

TEST_F(Sweeping, TheNameOfAStackHoldsNeitherASecretNorAPath) {
  EXPECT_THAT(stacks_with("{ API_TOKEN = ['hunter2', 'hunter3'] }"),
              ElementsAre("s+API_TOKEN#1", "s+API_TOKEN#2"));
  EXPECT_THAT(stacks_with("{ A = ['/a', '/b'] }"),
              testing::AllOf(testing::SizeIs(2), testing::Each(testing::MatchesRegex("s\\+A#[0-9a-f]{8}"))));
}

TEST_F(Sweeping, ASitesEntryIsRejectedIfNothingCouldCheckIt) {
  const auto rejects = [&](const std::string& text, const std::string& cause) {
    EXPECT_THAT([&] { data_.sweeps.add(TomlTable::load(file(text))); },
                ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  const std::string setting = "[[setting]]\nsweep = 'algorithms'\nname = 'n'\n";
  rejects(setting + "calls = 'MPI_Bcast'\nenv = { A = 1 }", "nothing would show");
  rejects(setting + "with = { a = 1 }", "needs 'calls' or 'affects'");
  rejects("[[condition]]\nsettings = 'a'\nneeds = 'commutative'", "source");
  rejects("[[refusal]]\nsettings = '*'\nsays = '.*'", "excuse too much");
  rejects("[[shape]]\nname = 'a'\nwords = 'a'\noutside = 'combinr=user'", "combiner");
}

}  // namespace
}  // namespace gamut
