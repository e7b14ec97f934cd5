#include "harness/knowledge/knowledge.h"

#include <algorithm>

#include "harness/support/errors.h"
#include "harness/support/toml_table.h"

namespace gamut {
namespace {

std::optional<Regex> optional_regex(const TomlTable& entry, const std::string& key) {
  const std::optional<Word> pattern = entry.word(key);
  return pattern ? std::optional(pattern->regex()) : std::nullopt;
}

std::string name_of(const TomlTable& entry) {
  return lower_case(entry.required_word("name").text);
}

MpiFamily read_mpi(const TomlTable& entry) {
  entry.allow_only({"name", "header", "info_command", "version", "built_with_cuda", "compiler_variable",
                    "cuda_env", "bundle_files", "moved_env", "announced_by", "conda_env"});
  return {name_of(entry),
          entry.required_word("header").regex(),
          entry.texts("info_command"),
          optional_regex(entry, "version"),
          optional_regex(entry, "built_with_cuda"),
          entry.text("compiler_variable"),
          entry.environment("cuda_env"),
          entry.texts("bundle_files"),
          entry.environment("moved_env"),
          optional_regex(entry, "announced_by"),
          entry.environment("conda_env")};
}

Transport read_transport(const TomlTable& entry) {
  entry.allow_only({"name", "mpi", "offered_if", "env", "confirm_env", "confirmed_by"});
  return {name_of(entry),           lower_case(entry.text("mpi")),    entry.regexes("offered_if"),
          entry.environment("env"), entry.environment("confirm_env"), entry.regexes("confirmed_by")};
}

Launcher read_launcher(const TomlTable& entry) {
  entry.allow_only({"name", "recognized_by", "args", "env", "local_rank"});
  if (!Regex(R"(^([A-Za-z_]\w*)?$)").found_in(entry.text("local_rank")))
    entry.reject("local_rank", "'local_rank' takes the name of an environment variable");
  return {name_of(entry), entry.required_word("recognized_by").regex(), entry.texts("args"),
          entry.environment("env"), entry.text("local_rank")};
}

Diagnosis read_diagnosis(const TomlTable& entry) {
  entry.allow_only({"id", "all_of", "or_all_of", "cause", "fix", "matches", "does_not_match"});
  if (entry.words("all_of").empty()) entry.reject("all_of", "'all_of' needs at least one pattern");
  return {lower_case(entry.required_word("id").text),
          entry.regexes("all_of"),
          entry.regexes("or_all_of"),
          entry.required_word("cause").text,
          entry.required_word("fix").text,
          entry.texts("matches"),
          entry.texts("does_not_match")};
}

template <typename Entry>
Strings distinct(const std::vector<Entry>& entries, std::string Entry::*field) {
  Strings names;
  for (const Entry& entry : entries) {
    if (!contains(names, entry.*field)) names.push_back(entry.*field);
  }
  return names;
}

}  // namespace

Knowledge Knowledge::load(const Installation& installation) {
  std::vector<fs::path> folders{installation.share / "data"};
  if (const std::string site = variable("GAMUT_SITE"); !site.empty()) {
    if (!fs::is_directory(site)) throw InputError("GAMUT_SITE: " + site + " is not a folder");
    folders.insert(folders.begin(), site);
  }
  Knowledge knowledge;
  for (const fs::path& folder : folders) {
    for (const std::string& name : names_in(folder)) {
      if (lower_case(name).ends_with(".toml")) knowledge.add_file(folder / name);
    }
  }
  return knowledge;
}

void Knowledge::add_file(const fs::path& file) {
  const TomlTable root = TomlTable::load(file);
  root.allow_only({"mpi", "transport", "launcher", "diagnosis", "output"});
  for (const TomlTable& entry : root.tables("mpi")) mpis.push_back(read_mpi(entry));
  for (const TomlTable& entry : root.tables("transport")) transports.push_back(read_transport(entry));
  for (const TomlTable& entry : root.tables("launcher")) launchers.push_back(read_launcher(entry));
  for (const TomlTable& entry : root.tables("diagnosis")) diagnoses.push_back(read_diagnosis(entry));
  const TomlTable output = root.table("output");
  output.allow_only({"errors", "harmless", "from_stack"});
  for (const Regex& pattern : output.regexes("from_stack")) from_stack.push_back(pattern);
  for (const Regex& pattern : output.regexes("errors")) errors.push_back(pattern);
  for (const Regex& pattern : output.regexes("harmless")) harmless.push_back(pattern);
}

const Diagnosis* Knowledge::find_diagnosis(const std::string& id) const {
  const auto found = std::ranges::find(diagnoses, id, &Diagnosis::id);
  return found == diagnoses.end() ? nullptr : &*found;
}

Strings Knowledge::mpi_names() const {
  return distinct(mpis, &MpiFamily::name);
}
Strings Knowledge::transport_names() const {
  return distinct(transports, &Transport::name);
}
Strings Knowledge::launcher_names() const {
  return distinct(launchers, &Launcher::name);
}
Strings Knowledge::diagnosis_ids() const {
  return distinct(diagnoses, &Diagnosis::id);
}

}  // namespace gamut
