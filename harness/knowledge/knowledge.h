// What differs between MPIs, transports, launchers and failures. It comes from the files in harness/data/,
// whose comments explain each field, and from those in the folder that GAMUT_SITE names.
#pragma once

#include "harness/knowledge/installation.h"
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
};

struct Transport {
  std::string name;
  std::string mpi;
  std::vector<Regex> offered_if;
  Environment environment;
  Environment confirm_environment;
  std::vector<Regex> confirmed_by;
};

struct Launcher {
  std::string name;
  Regex recognized_by;
  Strings arguments;
  Environment environment;
  std::string local_rank_variable;
};

struct Diagnosis {
  std::string id;
  std::vector<Regex> all_of;
  std::vector<Regex> or_all_of;
  std::string cause;
  std::string fix;
  Strings matches;
  Strings does_not_match;
};

struct Knowledge {
  // A site's entries come first, and the first that fits is used.
  std::vector<MpiFamily> mpis;
  std::vector<Transport> transports;
  std::vector<Launcher> launchers;
  std::vector<Diagnosis> diagnoses;
  std::vector<Regex> errors;
  std::vector<Regex> harmless;
  std::vector<Regex> from_stack;

  static Knowledge load(const Installation& installation);
  void add_file(const fs::path& file);

  const Diagnosis* find_diagnosis(const std::string& id) const;

  Strings mpi_names() const;
  Strings transport_names() const;
  Strings launcher_names() const;
  Strings diagnosis_ids() const;
};

}  // namespace gamut
