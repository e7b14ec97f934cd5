#include "harness/support/publication.h"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>

namespace gamut {

Publication::Publication(Secrets secrets, const Strings& hosts) : secrets_(std::move(secrets)) {
  const passwd* user = getpwuid(geteuid());
  std::error_code ignored;
  for (const std::string& home : {variable("HOME"), fs::canonical(variable("HOME"), ignored).string(),
                                  std::string(user != nullptr ? user->pw_dir : "")})
    add_word(home.substr(0, home.find_last_not_of('/') + 1), "HOME");
  words_.push_back({Regex(R"((^|[^\w/.-])/home/[\w.-]+())"), "HOME"});

  Strings names = hosts;
  names.push_back(host_name());
  // A short name must not break up a long one that holds it.
  std::ranges::sort(names, std::greater(), &std::string::size);
  for (const std::string& name : names) add_word(name, "HOSTNAME");
  for (const std::string& name : names) add_word(name.substr(0, name.find('.')), "HOSTNAME");

  for (const std::string& name :
       {variable("USER"), variable("LOGNAME"), std::string(user != nullptr ? user->pw_name : "")}) {
    // The name root says nothing about who the user is, and is a word of MPI's.
    if (name != "root") add_word(name, "USER");
  }
  for (const char* name : {"SLURM_JOB_ACCOUNT", "SLURM_ACCOUNT", "SBATCH_ACCOUNT", "SALLOC_ACCOUNT",
                           "PBS_ACCOUNT", "LSB_PROJECT_NAME"})
    add_word(variable(name), "ACCOUNT");
  words_.push_back({Regex(R"(((?:^|\s)(?:--account[= ]|--bank[= ]|-A ))[\w.-]+())"), "ACCOUNT"});
  for (const char* name : {"SLURM_JOB_ID", "SLURM_JOBID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID"}) {
    // A number of one or two digits is more likely a rank's.
    if (variable(name).size() > 2) add_word(variable(name), "JOB_ID");
  }
  words_.push_back({Regex(R"(((?:Step|Job)Id=|\b(?:JOB|STEP) )\d+())"), "JOB_ID"});
  words_.push_back({Regex(R"(()\b(?:GPU|MIG)-[0-9a-f]{8}[0-9a-f-]*())"), "GPU_UUID"});
}

void Publication::add_word(const std::string& word, const std::string& variable) {
  if (word.size() < 2) return;
  // A path may follow a flag directly, as in -I/home/ada/include.
  const char* before = word.starts_with('/') ? "()" : "(^|[^A-Za-z0-9])";
  // A shell line spells an apostrophe in its own way.
  const std::string spelling = replaced(Regex::escaped(word), Regex::escaped("'"), R"('(?:\\'')?)");
  words_.push_back({Regex(before + spelling + "($|[^A-Za-z0-9])"), variable});
}

std::string Publication::with_variables(std::string text, std::string_view before,
                                        std::string_view after) const {
  for (const PrivateWord& word : words_) {
    const std::string rewrite = fmt::format("\\1{}${}{}\\2", before, word.variable, after);
    // Two words in a row share the character between them, so one pass finds only every other.
    text = word.pattern.replaced_in(word.pattern.replaced_in(std::move(text), rewrite), rewrite);
  }
  return text;
}

std::string Publication::text(std::string_view raw) const {
  return with_variables(secrets_.hidden_in(raw), "", "");
}

std::string Publication::shell_line(std::string_view line) const {
  static const Regex piece(R"(('(?:'\\''|[^'])*')|((?:\\.|[^'])+|'))");
  std::string result;
  for (const Strings& groups : piece.groups_of_all(secrets_.hidden_in(line))) {
    const std::string& in_quotes = groups[0];
    result +=
        in_quotes.empty() ? with_variables(groups[1], "\"", "\"") : with_variables(in_quotes, "'\"", "\"'");
  }
  return result;
}

}  // namespace gamut
