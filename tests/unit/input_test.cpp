// The files that users write.
#include <gmock/gmock.h>

#include "tests/unit/shipped.h"

#include "harness/commands/bisect/settings.h"
#include "harness/data_files/known_defects.h"
#include "harness/matrix/matrix.h"
#include "harness/support/errors.h"

namespace gamut {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Input : public testing::Test {
 protected:
  fs::path file(const std::string& text) const {
    replace_file(folder_.path() / "f.toml", text);
    return folder_.path() / "f.toml";
  }
  Matrix matrix(const std::string& text) const { return read_matrix(file(text), data_, {"ipc", "pingpong"}); }
  std::vector<KnownDefectEntry> known_issues(const std::string& text) const {
    return read_known_defects(file(text), data_);
  }

  TemporaryFolder folder_;
  DataFiles data_ = shipped_data();
};

TEST_F(Input, AMatrixFromWindowsReadsLikeACleanOne) {
  const Matrix read = matrix(
      "\xef\xbb\xbf[Run]\r\n\r\nDevice = 'SOFT'\r\nsuites = 'IPC'\r\n[[STACK]]\r\nName = 'A'\r\nprefix = "
      "'mpi'\r\n"
      "Transports = ['TCP', 'tcp']\r\ncxxflags = '-g -O0'\r\nenv = { Mixed_Case = 0 }");
  EXPECT_EQ(read.device, kSoftCuda);
  EXPECT_THAT(read.suites, ElementsAre("ipc"));
  const StackSpec& stack = read.stacks.at(0);
  EXPECT_EQ(stack.name, "A");
  EXPECT_EQ(stack.prefix->text, folder_.path() / "mpi");
  EXPECT_THAT(stack.transports, ElementsAre("tcp"));
  EXPECT_THAT(stack.cxxflags, ElementsAre("-g", "-O0"));
  EXPECT_EQ(stack.environment, (Environment{{"Mixed_Case", "0"}}));
}

TEST_F(Input, TheShippedMatricesAndSiteProfilesRead) {
  const Strings suites = names_in(source_dir() / "suites");
  int read = 0;
  for (const fs::path& each : fs::recursive_directory_iterator(source_dir() / "ci" / "matrices")) {
    if (each.extension() == ".toml")
      read += static_cast<int>(!read_matrix(each, data_, suites).stacks.empty());
  }
  EXPECT_GE(read, 8);
}

TEST_F(Input, ALauncherTakesTheRestFromTheOneThatItIsLike) {
  const Launcher own =
      matrix("[[launcher]]\nname = 'Own'\nlike = 'flux'\nargs = ['-q', 'debug']").launchers.at(0);
  EXPECT_EQ(own.name, "own");
  EXPECT_THAT(Strings(own.arguments.begin(), own.arguments.begin() + 3), ElementsAre("run", "-q", "debug"));
  EXPECT_EQ(own.rank_variable, "FLUX_TASK_RANK");
  EXPECT_THAT([&] { matrix("[[launcher]]\nname = 'a'\nargs = ['-n', '{rank}']"); },
              ThrowsMessage<InputError>(HasSubstr("'{ranks}'")));
  EXPECT_THAT([&] { matrix("[[launcher]]\nname = 'a'"); },
              ThrowsMessage<InputError>(HasSubstr("no {ranks}")));
  EXPECT_THAT([&] { matrix("[[launcher]]\nname = 'a'\nlike = 'sruns'"); },
              ThrowsMessage<InputError>(HasSubstr("f.toml:3: ")));
}

TEST_F(Input, ABadMatrixIsRefusedWithFileLineAndCause) {
  const std::string stack = "[[stack]]\nname = 'a'\n";
  const std::vector<std::pair<std::string, std::string>> refusals{
      {stack + "transprots = []", "f.toml:3: unknown key 'transprots'; did you mean 'transports'?"},
      {stack + "transports = [\n'tcp',\n'smcdua']",
       "f.toml:5: unknown transport 'smcdua'; did you mean 'smcuda'?"},
      {"[run]\nsuites = ['icp']", "f.toml:2: unknown suite 'icp'; did you mean 'ipc'?"},
      {stack + "launchers = ['mpirnu']", "f.toml:3: unknown launcher 'mpirnu'; did you mean 'mpirun'?"},
      {stack + "transports = []", "f.toml:3: 'transports' is empty"},
      {"# nothing", "f.toml:1: the file is empty"},
      {stack + stack, "f.toml:4: there is already a stack named 'a'"},
      {"[[stack]]\nconda = ['x']", "f.toml:1: 'name' is missing"},
      {"[stack]\nname = 'a'", "f.toml:1: write each 'stack' under [[stack]]"},
      {stack + "conda = ['x']\nprefix = 'y'", "f.toml:4: a stack comes from 'conda' or from 'prefix'"},
      {stack + "conda = ['--file=x']", "f.toml:3: an entry of 'conda' cannot"},
      {stack + "env = { 'A B' = '1' }", "f.toml:3: 'A B' is not the name of a variable"},
      {stack + "NAME = 'b'", "'name' is given twice"},
      {stack + "mpicxx = 4", "f.toml:3: 'mpicxx' takes text"},
      {"[run]\nhang_timeout = nan", "f.toml:2: 'hang_timeout' takes a number"},
      {stack + "conda = [", "f.toml:3: "},
      {"\xff\xfe[", "UTF-16"},
      {"a = " + std::string(5000, '['), "f.toml:1: "},
      {"#" + std::string(9000, 'x'), "f.toml:1: longer than the limit"},
      {std::string(2 << 20, '\n'), "larger than the limit"},
  };
  for (const auto& refusal : refusals) {
    EXPECT_THAT([&] { matrix(refusal.first); }, ThrowsMessage<InputError>(HasSubstr(refusal.second)));
  }
}

TEST_F(Input, OnlyStructureCountsAsNesting) {
  const std::string noise(100, '[');
  const std::string dots(100, '.');
  EXPECT_NO_THROW(TomlTable::load(
      file("# " + noise + "\na = '" + dots + "'\nb = \"\\\"" + noise + "\"\nc = '''\n'" + noise + "''''\n")));
  EXPECT_THAT([&] { TomlTable::load(file("a = '\\'\n" + join(Strings(40, "'b'"), ".") + " = 1")); },
              ThrowsMessage<InputError>(HasSubstr("f.toml:2: nested deeper than the limit of 32 levels")));
}

TEST_F(Input, AnEnvironmentFileIsReadAsItsShellWroteIt) {
  const Environment wanted{{"A", "it's \"$x\" \\ #1"}, {"B", "one\ntwo"}};
  const Strings forms{
      "declare -x A=\"it's \\\"\\$x\\\" \\\\ #1\"\ndeclare -rx B=\"one\ntwo\"\ndeclare -x UNSET\n",
      "A=it's \"$x\" \\ #1\ndeclare -x B=$'one\\ntwo'\n",
      "export A='it'\"'\"'s \"$x\" \\ #1'\nexport B='one\ntwo' # two lines\n"};
  for (const std::string& form : forms) EXPECT_EQ(read_environment_file(file(form)), wanted) << form;
  EXPECT_THAT([&] { read_environment_file(file("A=1\nexport B=\"open\n")); },
              ThrowsMessage<InputError>(HasSubstr("f.toml:2: the quotes of B do not match")));
}

constexpr const char* kIssue =
    "[[known_issue]]\ncases = 'a/*'\nverdict = 'crash'\nreason = 'r'\nupstream = 'u'\n";

TEST_F(Input, AKnownIssueAppliesOnlyWhereItSays) {
  const KnownDefectEntry entry =
      known_issues(std::string(kIssue) + "unless_env = { WORKAROUND = '1' }\n" +
                   "when = { mpi = 'openmpi', versions = '>=4.1,<5', transport = 'tcp', device = 'soft' }")
          .at(0);
  Configuration base;
  base.mpi = "openmpi";
  base.probe.versions["mpi"] = "4.1.6";
  base.transport = "tcp";
  base.device = kSoftCuda;
  EXPECT_TRUE(entry.on(base));
  std::vector<Configuration> others(5, base);
  others[0].mpi = "mpich";
  others[1].probe.versions["mpi"] = "5.0.0";
  others[2].transport = "ucx";
  others[3].device = kRealCuda;
  others[4].launch.recipe.environment["WORKAROUND"] = "1";
  for (const Configuration& other : others) EXPECT_FALSE(entry.on(other));
}

TEST_F(Input, AWideOrWrongKnownIssueIsRefused) {
  const std::vector<std::pair<std::string, std::string>> refusals{
      {"when = { mpi = 'openmpi' }", "f.toml:6: this would excuse too much"},
      {"when = { mpi = 'openmpi', version = '4' }",
       "f.toml:6: unknown key 'version'; did you mean 'versions'?"},
      {"when = { mpi = 'openmpi', versions = '*' }", "f.toml:6: '*' is not a version range"},
      {"symptom = '('", "f.toml:6: bad pattern"},
      {"diagnosis = 'cuda-ipc-async'", "did you mean 'cuda-ipc-async-pool'?"},
  };
  for (const auto& refusal : refusals) {
    EXPECT_THAT([&] { known_issues(kIssue + refusal.first); },
                ThrowsMessage<InputError>(HasSubstr(refusal.second)));
  }
}

}  // namespace
}  // namespace gamut
