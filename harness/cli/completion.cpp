#include "harness/cli/completion.h"

#include <iostream>

#include "harness/cli/options.h"
#include "harness/commands/benchmark/benchmark.h"

namespace gamut {
namespace {

Strings shell_choices() {
  return {"bash", "zsh", "fish"};
}

Strings values_of(const std::string& flag, const Context& context) {
  const std::map<std::string, Strings> values{{"--suite", context.installation.suites()},
                                              {"--transport", distinct(context.data.transports)},
                                              {"--launcher", distinct(context.data.launchers)},
                                              {"--placement", all_names<Placement>()},
                                              {"--fault", all_names<Fault>()},
                                              {"--device", device_choices()},
                                              {"--level", all_names<Level>()},
                                              {"--only", measurement_names()},
                                              {"--format", {"text", "markdown", "json"}},
                                              {"--part", {"mpi", "kokkos", "hdf5", "library"}},
                                              {"completion", shell_choices()}};
  return values.contains(flag) ? values.at(flag) : Strings();
}

Strings flags_of(const CLI::App& command) {
  Strings flags;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
  }
  return flags;
}

Strings candidates(const CLI::App& app, const Strings& words, const Context& context) {
  const bool is_flag = words.back().starts_with('-');
  if (words.size() == 1) return is_flag ? flags_of(app) : command_names(app);
  const Strings before(words.begin(), words.end() - 1);
  if (contains(before, "--") || !contains(command_names(app), words[0])) return {};
  return is_flag ? flags_of(*app.get_subcommand(words[0])) : values_of(before.back(), context);
}

}  // namespace

Strings completions(const CLI::App& app, const Strings& words, const Context& context) {
  if (words.empty()) return {};
  Strings found = candidates(app, words, context);
  std::erase_if(found, [&](const std::string& word) { return !word.starts_with(words.back()); });
  return found;
}

int completion_command(const std::string& shell) {
  const std::string name = Word{shell, "completion"}.one_of("shell", shell_choices());
  std::cout << read_file(Installation::find().share / "data" / "completion" / ("gamut." + name));
  return kAsExpected;
}

}  // namespace gamut
