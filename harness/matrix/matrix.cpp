#include "harness/matrix/matrix.h"

#include <fmt/format.h>

#include <set>

namespace gamut {
namespace {

constexpr std::size_t kLongestName = 100;
constexpr unsigned kMostGpus = 16;

// Relative paths start at the matrix file, so that it means the same from any folder.
fs::path resolve(const std::string& path, const fs::path& folder) {
  if (path.starts_with("~/")) return variable("HOME") + path.substr(1);
  return (folder / path).lexically_normal();
}

std::optional<Word> read_program(const TomlTable& entry, const std::string& key, const fs::path& folder) {
  if (!entry.has(key)) return std::nullopt;
  Word program = entry.required_word(key);
  if (program.text.find('/') != std::string::npos) program.text = resolve(program.text, folder);
  return program;
}

std::string checked_name(const Word& name) {
  if (name.text.size() > kLongestName || name.text.find_first_of("/;\n\t") != std::string::npos ||
      printable(name.text) != name.text) {
    name.reject(
        fmt::format("a name has at most {} bytes, and no '/', ';' or control character", kLongestName));
  }
  return name.text;
}

// Each goes to a program as an argument.
std::vector<Word> read_arguments(const TomlTable& entry, const std::string& key) {
  std::vector<Word> words = entry.words(key);
  if (entry.has(key) && words.empty()) entry.reject(key, fmt::format("'{}' is empty", key));
  for (const Word& word : words) {
    if (trimmed(word.text).empty() || word.text.starts_with('-')) {
      word.reject(fmt::format("an entry of '{}' cannot be empty or start with '-'", key));
    }
  }
  return words;
}

// A single string of flags is split as a user would expect; a list is taken word for word.
Strings read_flags(const TomlTable& entry, const std::string& key) {
  const Strings flags = entry.texts(key);
  return entry.is_list(key) || flags.empty() ? flags : split(flags[0], ' ');
}

StackSpec read_stack(const TomlTable& entry, const Knowledge& knowledge, const fs::path& folder) {
  entry.allow_only({"name", "conda", "prefix", "modules", "mpicxx", "mpirun", "transports", "launchers",
                    "require", "env", "cxxflags", "ldflags", "ucx", "ucx_tls", "optional", "prebuilt",
                    "headers"});
  StackSpec stack;
  stack.name = checked_name(entry.required_word("name"));
  stack.where = entry.where();
  stack.conda = read_arguments(entry, "conda");
  stack.modules = read_arguments(entry, "modules");
  if (entry.has("prefix")) {
    if (!stack.conda.empty())
      entry.reject("prefix", "a stack comes from 'conda' or from 'prefix', not from both");
    stack.prefix = entry.required_word("prefix");
    stack.prefix->text = resolve(stack.prefix->text, folder);
  }
  stack.headers = read_arguments(entry, "headers");
  if (entry.has("headers") && (entry.has("mpicxx") || (!stack.prefix && stack.conda.empty())))
    entry.reject("headers", "'headers' is for a stack from 'conda' or 'prefix' that has no 'mpicxx'");
  if (entry.has("prebuilt")) {
    if (!stack.prefix) entry.reject("prebuilt", "'prebuilt' needs 'prefix'");
    stack.prebuilt = entry.required_word("prebuilt");
    stack.prebuilt->text = resolve(stack.prebuilt->text, folder);
  }
  stack.mpicxx = read_program(entry, "mpicxx", folder);
  stack.mpirun = read_program(entry, "mpirun", folder);
  stack.transports = entry.choices("transports", "transport", knowledge.transport_names());
  if (entry.has("launchers"))
    stack.launchers = entry.choices("launchers", "launcher", knowledge.launcher_names());
  for (const Word& tls : read_arguments(entry, "ucx_tls")) {
    if (!contains(stack.ucx_tls, tls.text)) stack.ucx_tls.push_back(checked_name(tls));
  }
  if (!stack.ucx_tls.empty() && !stack.transports.empty() && !contains(stack.transports, "ucx")) {
    entry.reject("ucx_tls", "'ucx_tls' needs \"ucx\" among the transports");
  }
  stack.require = entry.words("require");
  stack.environment = entry.environment("env");
  stack.cxxflags = read_flags(entry, "cxxflags");
  stack.ldflags = read_flags(entry, "ldflags");
  stack.optional = entry.flag("optional");
  return stack;
}

std::vector<StackSpec> multiply_by_ucx(const StackSpec& stack, const TomlTable& entry) {
  if (!entry.has("ucx")) return {stack};
  if (stack.conda.empty())
    entry.reject("ucx", "'ucx' chooses among conda-forge's versions, so it needs 'conda'");
  std::vector<StackSpec> variants;
  for (const Word& version : read_arguments(entry, "ucx")) {
    StackSpec& variant = variants.emplace_back(stack);
    variant.name += "+ucx-" + checked_name(version);
    variant.conda.push_back({"ucx=" + version.text, version.where});
  }
  return variants;
}

void read_run(const TomlTable& run, const fs::path& folder, Matrix& matrix) {
  run.allow_only({"device", "suites", "placements", "launcher_args", "scratch", "hang_timeout",
                  "suite_timeout", "known_issues", "faults", "gpus_per_node", "seed", "level"});
  if (const auto level = run.word("level")) matrix.level = level->one_of("level", level_choices());
  if (const auto device = run.word("device")) matrix.device = device->one_of("device", device_choices());
  if (run.has("suites")) matrix.suites = run.choices("suites", "suite", matrix.suites);
  matrix.placements = run.choices("placements", "placement", placement_choices());
  if (run.has("faults")) matrix.faults = run.choices("faults", "fault", fault_choices());
  matrix.gpus_per_node = run.number("gpus_per_node", 1, kMostGpus);
  matrix.seed = run.number("seed", 0, UINT32_MAX).value_or(matrix.seed);
  matrix.launcher_arguments = read_flags(run, "launcher_args");
  if (const auto scratch = run.word("scratch")) {
    matrix.limits.scratch = resolve(scratch->text, folder);
    if (!fs::is_directory(matrix.limits.scratch))
      scratch->reject("there is no folder " + matrix.limits.scratch);
  }
  if (const auto limit = run.seconds("hang_timeout")) matrix.limits.hang_seconds = limit->count();
  if (const auto limit = run.seconds("suite_timeout")) matrix.limits.suite_seconds = limit->count();
  for (const Word& file : run.words("known_issues")) {
    const fs::path& path = matrix.known_issue_files.emplace_back(resolve(file.text, folder));
    if (!fs::exists(path)) file.reject("there is no file " + path.string());
  }
}

}  // namespace

Strings device_choices() {
  return {"auto", "cuda", "soft", "none"};
}

Matrix read_matrix(const fs::path& file, const Knowledge& knowledge, const Strings& suites) {
  const TomlTable root = TomlTable::load(file);
  root.allow_only({"run", "stack"});
  if (!root.has("run") && !root.has("stack"))
    root.reject("stack", "the file is empty: it has no [[stack]] and no [run]");
  const fs::path folder = fs::absolute(file).parent_path();
  Matrix matrix = implicit_matrix("", suites);
  matrix.origin = {fs::absolute(file)};
  read_run(root.table("run"), folder, matrix);
  if (root.has("stack")) matrix.stacks.clear();
  std::set<std::string> names;
  for (const TomlTable& entry : root.tables("stack")) {
    for (StackSpec& stack : multiply_by_ucx(read_stack(entry, knowledge, folder), entry)) {
      if (!names.insert(lower_case(stack.name)).second)
        entry.reject("name", "there is already a stack named '" + stack.name + "'");
      matrix.stacks.push_back(std::move(stack));
    }
  }
  return matrix;
}

Matrix implicit_matrix(const std::string& mpicxx, const Strings& suites) {
  Matrix matrix;
  matrix.suites = suites;
  StackSpec& stack = matrix.stacks.emplace_back();
  stack.name = "system";
  stack.where = "the MPI on PATH";
  if (mpicxx.empty()) return matrix;
  stack.mpicxx = Word{mpicxx, "the compiler wrapper that was asked for"};
  matrix.origin = {"--mpicxx", mpicxx};
  return matrix;
}

}  // namespace gamut
