#include "harness/matrix/matrix.h"

#include <unistd.h>

#include <set>

#include "harness/matrix/env_axes.h"

namespace gamut {
namespace {

constexpr std::size_t kLongestName = 100;
constexpr unsigned kMostGpus = 16;
constexpr unsigned kMostNodes = 100000;

// Relative paths start at the matrix file, so that the file means the same from any folder.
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

// Each word goes to a program as an argument, so none may look like a flag.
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

StackSpec read_stack(const TomlTable& entry, const DataFiles& data, const Matrix& matrix,
                     const fs::path& folder) {
  entry.allow_only({"name",       "conda",        "prefix",    "modules",   "mpicxx",   "mpirun",
                    "transports", "launchers",    "require",   "env",       "cxxflags", "ldflags",
                    "ucx",        "ucx_tls",      "optional",  "prebuilt",  "headers",  "hdf5",
                    "kokkos",     "library_path", "must_load", "gpu_aware", "exclude"});
  StackSpec stack;
  stack.entry = stack.name = checked_name(entry.required_word("name"));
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
  if (entry.has("hdf5")) stack.hdf5 = library_prefix(entry.required_word("hdf5"), folder);
  stack.mpicxx = read_program(entry, "mpicxx", folder);
  stack.mpirun = read_program(entry, "mpirun", folder);
  stack.transports = entry.choices("transports", "transport", distinct(data.transports));
  if (entry.has("launchers"))
    stack.launchers = entry.choices("launchers", "launcher", distinct(matrix.launchers));
  if (stack.launchers.empty()) entry.reject("launchers", "'launchers' is empty");
  for (const Word& tls : read_arguments(entry, "ucx_tls")) append_new(stack.ucx_tls, {checked_name(tls)});
  if (!stack.ucx_tls.empty() && !stack.transports.empty() && !contains(stack.transports, "ucx")) {
    entry.reject("ucx_tls", "'ucx_tls' needs \"ucx\" among the transports");
  }
  stack.require = entry.words("require");
  stack.exclude = entry.words("exclude");
  stack.library_path = read_arguments(entry, "library_path");
  for (Word& path : stack.library_path) path.text = resolve(path.text, folder);
  if (entry.has("library_path") && entry.environment_lists("env").contains("LD_LIBRARY_PATH"))
    entry.reject("library_path", "give 'library_path' or LD_LIBRARY_PATH in 'env', not both");
  for (const Word& library : read_arguments(entry, "must_load"))
    stack.must_load.push_back(library.text.substr(0, library.text.find(".so")));
  stack.is_gpu_aware = entry.flag("gpu_aware");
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

// Returns each path without the folders that all paths share at their start and at their end.
Strings telling_names(const std::vector<Word>& paths) {
  std::vector<Strings> parts;
  parts.reserve(paths.size());
  for (const Word& path : paths) parts.push_back(split(path.text, '/'));
  const auto all_share = [&](auto end) {
    return std::ranges::all_of(
        parts, [&](const Strings& path) { return path.size() > 1 && end(path) == end(parts[0]); });
  };
  while (all_share([](const Strings& path) { return path.front(); })) {
    for (Strings& path : parts) path.erase(path.begin());
  }
  while (all_share([](const Strings& path) { return path.back(); })) {
    for (Strings& path : parts) path.pop_back();
  }
  Strings names;
  for (const Strings& path : parts) names.push_back(join(path, "-"));
  return names;
}

std::vector<StackSpec> multiply_by_kokkos(const std::vector<StackSpec>& stacks, const TomlTable& entry,
                                          const fs::path& folder) {
  std::vector<Word> prefixes = read_arguments(entry, "kokkos");
  if (prefixes.empty()) return stacks;
  for (Word& prefix : prefixes) prefix = library_prefix(prefix, folder);
  const Strings names = telling_names(prefixes);
  std::vector<StackSpec> variants;
  for (const StackSpec& stack : stacks) {
    for (std::size_t i = 0; i < prefixes.size(); ++i) {
      StackSpec& variant = variants.emplace_back(stack);
      variant.kokkos = prefixes[i];
      const std::string stem = lower_case(names[i]).starts_with("kokkos") ? "+" : "+kokkos-";
      if (prefixes.size() > 1) variant.name += stem + checked_name({names[i], prefixes[i].where});
    }
  }
  return variants;
}

void read_run(const TomlTable& run, const fs::path& folder, Matrix& matrix) {
  run.allow_only({"device", "suites", "placements", "launcher_args", "scratch", "hang_timeout",
                  "suite_timeout", "known_issues", "faults", "gpus_per_node", "seed", "level", "nodes",
                  "wrapper", "fabric_rounds", "harmless", "exclude", "ranks", "disruptive"});
  matrix.exclude = run.words("exclude");
  for (const Word& pattern : run.words("harmless"))
    matrix.limits.harmless.push_back(harmless_pattern(pattern).text());
  matrix.limits.fabric_rounds = run.number("fabric_rounds", 3, 500).value_or(matrix.limits.fabric_rounds);
  matrix.nodes = run.number("nodes", 1, kMostNodes);
  matrix.ranks = run.number("ranks", 2, kMostRanks);
  matrix.allows_disruption = run.flag("disruptive");
  matrix.wrapper = read_flags(run, "wrapper");
  if (!matrix.wrapper.empty() && matrix.wrapper[0].find('/') != std::string::npos)
    matrix.wrapper[0] = resolve(matrix.wrapper[0], folder);
  if (const auto level = run.word("level")) matrix.level = level->as<Level>("level");
  if (const auto device = run.word("device")) matrix.device = chosen_device(*device);
  if (run.has("suites")) matrix.suites = run.choices("suites", "suite", matrix.suites);
  matrix.placements = run.choices<Placement>("placements", "placement");
  if (run.has("faults")) matrix.faults = run.choices<Fault>("faults", "fault");
  matrix.gpus_per_node = run.number("gpus_per_node", 1, kMostGpus);
  matrix.seed = run.number("seed", 0, UINT32_MAX).value_or(matrix.seed);
  matrix.launcher_arguments = read_flags(run, "launcher_args");
  if (const auto scratch = run.word("scratch")) matrix.limits.scratch = scratch_folder(*scratch, folder);
  if (const auto limit = run.seconds("hang_timeout")) matrix.limits.hang_seconds = *limit;
  if (const auto limit = run.seconds("suite_timeout")) matrix.limits.suite_seconds = *limit;
  for (const Word& file : run.words("known_issues")) {
    const fs::path& path = matrix.known_issue_files.emplace_back(resolve(file.text, folder));
    if (!fs::exists(path)) file.reject("there is no file " + path.string());
  }
}

}  // namespace

const Launcher* Matrix::batch_system() const {
  for (const StackSpec& stack : stacks) {
    for (const std::string& name : stack.launchers) {
      const auto named = std::ranges::find(launchers, name, &Launcher::name);
      if (named != launchers.end() && named->is_batch()) return &*named;
    }
  }
  const auto allocating = std::ranges::find_if(launchers, &Launcher::has_allocation);
  return allocating != launchers.end() ? &*allocating : nullptr;
}

bool Matrix::leaves_node() const {
  return nodes > 1 || contains(placements, Placement::cross_node) || batch_system() != nullptr;
}

Strings device_choices() {
  Strings choices{"auto"};
  append(choices, device_names());
  return choices;
}

std::optional<Device> chosen_device(const Word& word) {
  return device_named(word.one_of("device", device_choices()));
}

Word library_prefix(Word word, const fs::path& folder) {
  word.text = lower_case(word.text) == kNoLibrary ? kNoLibrary : resolve(word.text, folder).string();
  return word;
}

std::string scratch_folder(const Word& word, const fs::path& folder) {
  std::string path = resolve(word.text, folder);
  if (!is_folder(path)) word.reject("there is no folder " + path);
  if (access(path.c_str(), W_OK) != 0) word.reject("the folder " + path + " cannot be written");
  return path;
}

Matrix read_matrix(const fs::path& file, const DataFiles& data, const Strings& suites) {
  const TomlTable root = TomlTable::load(file);
  root.allow_only({"run", "stack", "launcher"});
  if (!root.has("run") && !root.has("stack") && !root.has("launcher"))
    root.reject("stack", "the file is empty: it has no [[stack]] and no [run]");
  const fs::path folder = fs::absolute(file).parent_path();
  Matrix matrix = implicit_matrix("", data, suites);
  matrix.launchers = with_launchers_of(root, folder, data.launchers);
  matrix.origin = {fs::absolute(file)};
  read_run(root.table("run"), folder, matrix);
  if (root.has("stack")) matrix.stacks.clear();
  std::set<std::string> names;
  for (const TomlTable& entry : root.tables("stack")) {
    const std::vector<StackSpec> by_ucx = multiply_by_ucx(read_stack(entry, data, matrix, folder), entry);
    for (StackSpec& stack : multiply_by_env(multiply_by_kokkos(by_ucx, entry, folder), entry)) {
      if (!names.insert(lower_case(stack.name)).second)
        entry.reject("name", "there is already a stack named '" + stack.name + "'");
      matrix.stacks.push_back(std::move(stack));
    }
  }
  return matrix;
}

Matrix implicit_matrix(const std::string& mpicxx, const DataFiles& data, const Strings& suites) {
  Matrix matrix;
  matrix.launchers = data.launchers;
  matrix.suites = suites;
  StackSpec& stack = matrix.stacks.emplace_back();
  stack.entry = stack.name = "system";
  stack.where = "the MPI on PATH";
  if (mpicxx.empty()) return matrix;
  stack.mpicxx = Word{mpicxx, "the compiler wrapper that was asked for"};
  stack.where = "--mpicxx";
  matrix.origin = {"--mpicxx", mpicxx};
  return matrix;
}

}  // namespace gamut
