// What differs between MPIs, transports, launchers and failures. It comes from the files in harness/data/,
// whose comments explain each field, and from those in the folder that GAMUT_SITE names.
#pragma once

#include "harness/knowledge/diagnosis.h"
#include "harness/knowledge/gpu_kind.h"
#include "harness/knowledge/installation.h"
#include "harness/knowledge/launcher.h"
#include "harness/support/regex.h"

namespace gamut {

struct MpiFamily {
  std::string name;
  Regex header;
  Strings info_command;
  std::optional<Regex> version;
  std::optional<Regex> built_with_cuda;
  std::string compiler_variable;
  Environment cuda_environment;
  Strings bundle_files;
  Environment moved_environment;
  std::optional<Regex> announced_by;
  Environment conda_environment;
  std::optional<Regex> cuda_off_if;
  std::optional<Regex> cuda_chosen_by;
  std::string built_on;
  std::optional<Regex> built_on_version;
};

// The transport that sets nothing.
constexpr const char* kDefaultTransport = "default";

struct Transport {
  std::string name;
  std::string mpi;
  std::vector<Regex> offered_if;
  Environment environment;
  Environment confirm_environment;
  std::vector<Regex> confirmed_by;
  Environment one_node_environment{};
  std::string hardware{};
  std::string stand_in{};
  std::string stand_in_library{};
  Strings own_cases{};
  Environment program_environment{};
  std::string program_notice{};

  // On this node, if it needs any.
  bool has_hardware() const { return hardware.empty() || !files_matching("/", hardware.substr(1)).empty(); }
};

// Where stacks read their settings from.
struct SettingsFiles {
  Strings globs;
  std::vector<Regex> named_by;
  std::vector<Regex> listed_by;
};

// Throws InputError for a pattern that would call every line harmless.
Regex harmless_pattern(const Word& pattern);

struct Knowledge {
  // A site's entries come first, and the first that fits is used.
  std::vector<MpiFamily> mpis;
  std::vector<Transport> transports;
  std::vector<Launcher> launchers;
  std::vector<Diagnosis> diagnoses;
  std::vector<GpuKind> gpus;
  SettingsFiles settings;
  std::vector<Regex> errors;
  std::vector<Regex> harmless;
  std::vector<Regex> harmless_phrases;
  std::vector<Regex> from_stack;
  std::vector<Regex> logged_errors;
  std::vector<Regex> results;
  std::vector<Regex> continuations;
  std::vector<Regex> variables;

  static Knowledge load(const Installation& installation);
  // Ahead of what is there.
  void add_file(const fs::path& file);

  // A copy in which the lines that match these patterns are harmless too.
  Knowledge with_harmless(const Strings& patterns) const;

  const Diagnosis* find_diagnosis(const std::string& id) const;

  // Whether a variable of the shell's is one that steers a stack.
  bool matters(const std::string& variable) const;

  Strings mpi_names() const;
  Strings transport_names() const;

  Strings diagnosis_ids() const;
};

}  // namespace gamut
