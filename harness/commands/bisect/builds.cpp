#include "harness/commands/bisect/builds.h"

#include <unistd.h>

#include <algorithm>

#include "harness/support/errors.h"
#include "harness/support/regex.h"
#include "harness/support/seal.h"
#include "harness/support/secrets.h"
#include "harness/support/terminal.h"

namespace gamut {
namespace {

constexpr Seconds kBuildLimit{6 * 3600};

std::string telling_line(const std::string& output) {
  const Strings lines = split(printable(output), '\n');
  const auto error = Regex(R"((?i)\b(error|fatal)\b|not found)").first_line_in(lines);
  if (lines.empty()) return "it printed nothing";
  return error != lines.end() ? *error : lines.back();
}

// The user may edit a script that the command names between two searches.
void add_named_files(Digest& digest, const std::string& command) {
  const Strings words = split(command, ' ');
  for (const std::string& word : words) {
    const fs::path file = &word == &words.front() ? find_program(word).value_or(word) : fs::path(word);
    if (is_file(file) && access(file.c_str(), R_OK) == 0) digest.add(read_file(file));
  }
}

// The command runs in the worktree, but the user's own script is in the current folder.
std::string with_own_scripts(const std::string& command, const fs::path& tree) {
  const auto script = Regex(R"(^\s*(?:(?:ba)?sh +)?([\w./+-]+)(?:\s|$))").capture(command);
  if (!script || path_exists(tree / *script) || !is_file(*script)) return command;
  return std::string(command).replace(Regex(R"(^(\s*(?:(?:ba)?sh +)?))").capture(command)->size(),
                                      script->size(),
                                      shell_quoted(fs::absolute(*script).lexically_normal().string()));
}

}  // namespace

fs::path built_prefix(const BuildOrder& order, const fs::path& cache) {
  Digest digest;
  digest.add({order.source, order.command}).add(assignments(order.environment));
  for (const char* name : {"CC", "CXX", "FC", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "LOADEDMODULES"})
    digest.add(variable(name));
  add_named_files(digest, order.command);
  const fs::path folder = cache / "builds" / digest.hex();
  fs::path prefix = folder / "prefix";
  const FileLock lock(folder.string() + ".lock");
  if (order.may_reuse && is_intact(folder / "seal")) return prefix;

  fs::remove_all(folder);
  fs::create_directories(prefix);
  const fs::path log = folder / "build.log";
  announce("building; the log will be " + log.string());
  const fs::path tree = order.check_out();
  const Captured built = capture({{"sh", "-c", "exec 2>&1\n" + with_own_scripts(order.command, tree)},
                                  merged(order.environment, {{"GAMUT_PREFIX", prefix}}),
                                  tree},
                                 kBuildLimit);
  const std::string output = Secrets().add(order.environment).hidden_in(built.out + built.err);
  replace_file(log, output);
  if (!built.exit.ok())
    throw SetupError(
        fmt::format("the build {}: {}\nSee {}", built.exit.describe(), telling_line(output), log.string()));
  if (fs::is_empty(prefix))
    throw SetupError("the build installed nothing into $GAMUT_PREFIX\nSee " + log.string());
  write_seal(folder / "seal", files_below(prefix), SealBy::size);
  return prefix;
}

}  // namespace gamut
