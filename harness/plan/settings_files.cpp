#include "harness/plan/settings_files.h"

#include <set>

namespace gamut {
namespace {

// UCX and PMIx often have prefixes of their own.
std::set<fs::path> prefixes_of(const ProbeFacts& facts, const Stack& stack) {
  Strings files = facts.loaded_files;
  append(files, {facts.libmpi, stack.mpirun});
  std::set<fs::path> prefixes;
  for (const fs::path file : files) {
    if (file.is_absolute()) prefixes.insert(file.parent_path().parent_path());
  }
  return prefixes;
}

Strings matches_of(const std::string& glob, const std::set<fs::path>& prefixes, const std::string& home) {
  const std::string rest = glob.substr(glob.find('/') + 1);
  if (glob.starts_with("{home}/")) return files_matching(home, rest);
  if (!glob.starts_with("{prefix}/")) return files_matching("", rest);
  Strings matches;
  for (const fs::path& prefix : prefixes) append(matches, files_matching(prefix, rest));
  return matches;
}

// A folder stands for the settings files in it.
Strings files_listed_in(const std::string& list) {
  Strings files;
  for (const std::string& path : split(replaced(list, ":", ","), ',')) {
    files.push_back(path);
    append(files, files_matching(path, "*.conf"));
  }
  return files;
}

}  // namespace

Strings settings_files(const LaunchRecipe& launch, const ProbeFacts& facts, const Stack& stack,
                       const DataFiles& data) {
  const Environment environment = merged(own_environment(), launch.environment);
  const std::set<fs::path> prefixes = prefixes_of(facts, stack);
  Strings candidates;
  for (const std::string& glob : data.settings.globs)
    append(candidates, matches_of(glob, prefixes, variable("HOME", environment)));
  for (const auto& [name, value] : environment) {
    if (any_found_in(data.settings.named_by, name)) append(candidates, files_listed_in(value));
  }
  for (const std::string& line : split(stack.info, '\n')) {
    for (const Regex& sign : data.settings.listed_by) {
      if (const auto list = sign.capture(line)) append(candidates, files_listed_in(*list));
    }
  }
  // The words name the launcher and the wrapper themselves, and files such as that of `mpirun --tune`.
  append(candidates, launch.launcher);
  append(candidates, launch.wrapper);

  std::set<std::string> files;
  for (const fs::path file : candidates) {
    if (file.is_absolute() && is_file(file)) files.insert(file.lexically_normal());
  }
  return {files.begin(), files.end()};
}

}  // namespace gamut
