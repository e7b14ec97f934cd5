#include <fcntl.h>
#include <fnmatch.h>
#include <gmock/gmock.h>
#include <sys/mman.h>

#include <random>

#include "harness/commands/doctor/container.h"
#include "harness/launch/shared_files.h"
#include "harness/record/journal.h"
#include "harness/support/errors.h"
#include "harness/support/seal.h"
#include "harness/support/version.h"

namespace gamut {
namespace {

std::string random_text(std::mt19937& random, std::string_view alphabet, std::size_t longest) {
  std::string text(random() % (longest + 1), ' ');
  for (char& c : text) c = alphabet[random() % alphabet.size()];
  return text;
}

TEST(Text, GlobsAgreeWithFnmatch) {
  std::mt19937 random(1);
  for (int i = 0; i < 20000; ++i) {
    const std::string pattern = random_text(random, "aB/*?", 6);
    const std::string text = random_text(random, "Ab/", 7);
    ASSERT_EQ(glob_matches(pattern, text), fnmatch(pattern.c_str(), text.c_str(), FNM_CASEFOLD) == 0)
        << pattern << " " << text;
  }
}

TEST(Text, QuotedWordsReachAProgramUnchanged) {
  std::mt19937 random(2);
  Command command{{"printf", "%s\\0"}};
  std::string expected;
  for (int i = 0; i < 300; ++i)
    expected += command.words.emplace_back(random_text(random, "a '\"\\$`*;&|<>(){}~#!\n=", 8)) + '\0';
  EXPECT_EQ(capture({{"sh", "-c", command.shell_line()}}).out, expected);
}

TEST(Text, PrintableKeepsTextAndDropsTheRest) {
  EXPECT_EQ(printable("\x1b[1;31mcafé\x1b[0m\r\n"), "café\n");
  EXPECT_EQ(printable(std::string_view("\0\xff\xc0\x80\xed\xa0\x80\xe2\x82", 9)), "?????????");
}

TEST(Version, Ranges) {
  EXPECT_TRUE(version_in_range("4.1.6", "4.1.6"));
  EXPECT_FALSE(version_in_range("4.1.6", "4.1"));
  EXPECT_TRUE(version_in_range("4.1.6", "4.1.*"));
  EXPECT_TRUE(version_in_range("4.10.0", ">=4.9, <5"));
  EXPECT_FALSE(version_in_range("5.0.0", ">=4.9,<5"));
  EXPECT_TRUE(version_in_range("5.0.0", "<=5"));
  EXPECT_FALSE(version_in_range("", "<5"));
  EXPECT_FALSE(is_version_range("=>4"));
}

TEST(Process, KeepsStreamsAndSignalsApart) {
  const Captured captured =
      capture({{"sh", "-c", "echo $WORD; echo err >&2; kill -9 $$"}, {{"WORD", "out"}}});
  EXPECT_EQ(captured.out, "out\n");
  EXPECT_EQ(captured.err, "err\n");
  EXPECT_EQ(captured.exit.signal, SIGKILL);
  EXPECT_THROW(capture({{"sleep", "30"}}, Seconds(0.05)), SetupError);
}

TEST(Secrets, AreToldFromOrdinaryVariables) {
  for (const char* name : {"MYSQL_PWD", "DBPASS", "PGPASSWORD", "CI_JOB_TOKEN", "CACHE_KEY"})
    EXPECT_TRUE(is_secret(name, "value")) << name;
  for (const char* name : {"PWD", "OLDPWD", "UCX_BYPASS", "PATH", "KEYBOARD", "MPI_PASSIVE"})
    EXPECT_FALSE(is_secret(name, "value")) << name;
  EXPECT_TRUE(is_secret("MIRROR", "https://abc@host/"));
  EXPECT_FALSE(is_secret("MIRROR", "https://host/a@b"));
  EXPECT_FALSE(is_secret("KEY_DIR", "/usr"));
}

TEST(Secrets, AreFoundInTheWordsOfACommand) {
  const std::vector<std::pair<Strings, std::string>> lines{
      {{"srun", "--export=ALL,MY_TOKEN=hunter22"}, R"(srun --export=ALL,MY_TOKEN="$MY_TOKEN")"},
      {{"-genv", "DBPASS", "x", "-x", "MY_TOKEN", "./program"},
       R"(-genv DBPASS "$DBPASS" -x MY_TOKEN ./program)"},
      {{"sh", "-c", "get --token hunter22 now"}, R"(sh -c 'get --token '"$TOKEN"' now')"},
      {{"-H", "Authorization: Bearer hunter22"}, R"(-H 'Authorization: Bearer '"$TOKEN")"},
      {{"--password=1", "-n", "1", ""}, R"(--password="$PASSWORD" -n 1 '')"}};
  for (const auto& [words, line] : lines) EXPECT_EQ(Command{words}.shell_line(), line);
}

TEST(Secrets, AreFoundInSettingsOfOtherShapes) {
  for (const Strings& words : std::vector<Strings>{{"postgres://u:hunter2/ab@host/db"},
                                                   {R"({"token":"hunter2abc"})"},
                                                   {"password: hunter2abc"},
                                                   {"CREDS=hunter2abc"},
                                                   {"-Dapi.key=hunter2abc"},
                                                   {"-u", "bob:hunter2abc"}}) {
    const std::string hidden = Secrets().add_arguments(words).hidden_in(words.back());
    EXPECT_EQ(hidden.find("hunter2"), std::string::npos) << hidden;
  }
  const std::string plain = "https://host:8080/package@1.2";
  EXPECT_EQ(Secrets().add_arguments({plain}).hidden_in(plain), plain);
}

TEST(Secrets, AreWithheldEvenInPieces) {
  const std::string token = "eyJhbGci" + std::string(2000, 'x');
  const Secrets secrets = Secrets().add({{"A_TOKEN", token}, {"B_KEY", "first line\nsecond line"}});
  EXPECT_EQ(secrets.hidden_in("error: " + token.substr(0, 900)), "error: (withheld)");
  EXPECT_EQ(secrets.hidden_in("a second line"), "a (withheld)");
}

TEST(Seal, BreaksWhenAFileOrTheSealItselfIsDamaged) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "a file";
  const fs::path seal = folder.path() / "seal";
  replace_file(file, "whole");
  EXPECT_FALSE(is_intact(seal));
  write_seal(seal, {file}, SealBy::contents);
  EXPECT_TRUE(is_intact(seal));
  replace_file(file, "wh0le");
  EXPECT_FALSE(is_intact(seal));
  write_seal(seal, {file}, SealBy::size);
  fs::resize_file(seal, 5);
  EXPECT_FALSE(is_intact(seal));
}

TEST(Journal, KeepsTheLastWholeResultOfEachCase) {
  const TemporaryFolder folder;
  const Journal journal(folder.path());
  journal.start();
  CaseResult result;
  result.name = "a/b";
  for (const Verdict verdict : {Verdict::pass, Verdict::noisy}) {
    result.verdict = verdict;
    journal.append(result);
  }
  append_to_file(folder.path() / "journal.jsonl", R"({"name":"a/c","verd)");
  const Journal::Contents contents = journal.read();
  ASSERT_EQ(contents.results.size(), 1U);
  EXPECT_EQ(contents.results.at("a/b").verdict, Verdict::noisy);
  EXPECT_FALSE(contents.finished);
}

TEST(Journal, NamesTheLineThatIsNoResult) {
  const TemporaryFolder folder;
  replace_file(folder.path() / "journal.jsonl", "\n{}\n");
  EXPECT_THAT([&] { Journal(folder.path()).read(); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("journal.jsonl:2: this is no result")));
}

TEST(Container, AMissingGpuIsAProblemAndASmallLimitOnlyWithRdma) {
  const auto problems = [](const Container& container) {
    Strings remedies;
    for (const MissingFlag& flag : missing_flags(container)) {
      if (flag.is_problem) remedies.push_back(flag.remedy);
    }
    return remedies;
  };
  Container container{.runtime = Container::Runtime::apptainer, .shared_bytes = 1 << 30};
  EXPECT_THAT(problems(container), testing::IsEmpty());
  container.host_has_gpu = true;
  EXPECT_EQ(problems(container), Strings{"add --nv"});
  container.runtime = Container::Runtime::docker;
  container.sees_gpu = container.has_rdma = true;
  EXPECT_EQ(problems(container), Strings{"add --ulimit memlock=-1"});
}

TEST(SharedFileSweeper, RemovesOnlyWhatTheRanksLeft) {
  const TemporaryFolder temporary;
  const fs::path folder = fs::canonical(temporary.path());
  replace_file(folder / "older", "x");
  const SharedFileSweeper sweeper(folder);
  for (const char* name : {"left", "in-use", "unrelated"}) replace_file(folder / name, "x");
  const Descriptor in_use(open((folder / "in-use").c_str(), O_RDONLY));
  void* mapping = mmap(nullptr, 1, PROT_READ, MAP_SHARED, in_use.number(), 0);
  sweeper.sweep({folder / "older", folder / "left", folder / "in-use"});
  munmap(mapping, 1);
  EXPECT_THAT(names_in(folder), testing::ElementsAre("in-use", "older", "unrelated"));
}

}  // namespace
}  // namespace gamut
