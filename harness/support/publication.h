#pragma once

#include "harness/support/regex.h"
#include "harness/support/secrets.h"

namespace gamut {

// Prepares text for leaving the site. It takes out secrets, the user's name and home, hosts, the account, the
// job's id and the UUIDs of GPUs.
class Publication {
 public:
  Publication(Secrets secrets, const Strings& hosts);

  // A shell's variable, such as $HOME, stands for each private word.
  std::string text(std::string_view raw) const;
  // This does the same, but quotes the variables so that the command still runs.
  std::string shell_line(std::string_view line) const;

 private:
  struct PrivateWord {
    Regex pattern;  // The first group comes before the word, and the second after it.
    std::string variable;
  };

  void add_word(const std::string& word, const std::string& variable);
  std::string with_variables(std::string text, std::string_view before, std::string_view after) const;

  Secrets secrets_;
  std::vector<PrivateWord> words_;
};

}  // namespace gamut
