// For a file that is meant to leave the site, such as a bug report.
#pragma once

#include "harness/support/regex.h"
#include "harness/support/secrets.h"

namespace gamut {

// Takes out secrets, the user's name and home, hosts, the account, the job's id and the UUIDs of GPUs.
class Publication {
 public:
  // `hosts` are those that are known besides this one.
  Publication(Secrets secrets, const Strings& hosts);

  // A shell's variable, such as $HOME, stands for each private word.
  std::string text(std::string_view raw) const;
  // The same, but quoted so that the command still runs.
  std::string shell_line(std::string_view line) const;

 private:
  struct PrivateWord {
    Regex pattern;  // its first group comes before the word, and its second after it
    std::string variable;
  };

  void add_word(const std::string& word, const std::string& variable);
  std::string with_variables(std::string text, std::string_view before, std::string_view after) const;

  Secrets secrets_;
  std::vector<PrivateWord> words_;
};

}  // namespace gamut
