#include "harness/data_files/triggers.h"

#include "suites/support/protocol.h"

namespace gamut {

// A misspelt feature would never match, and after a '!' it would match everything.
Strings read_triggers(const TomlTable& table, const std::string& key) {
  const Regex pattern(R"(^!?((?i:mpi)_[\w*?]+|\w+(=[\w*?]+)?)$)");
  const Strings features(protocol::kFeatures.begin(), protocol::kFeatures.end());
  Strings triggers;
  for (const Word& trigger : table.words(key)) {
    const Strings terms = split(lower_case(trigger.text), ' ');
    if (terms.empty()) trigger.reject("this would excuse too much: the trigger is empty");
    for (const std::string& term : terms) {
      for (const std::string& word : split(replaced(term, "|", " | "), ' ')) {
        if (word == "|" && !term.starts_with('|') && !term.ends_with('|')) continue;
        if (!pattern.found_in(word))
          trigger.reject("'" + printable(term) +
                         "' is not a term such as MPI_Bcast|MPI_Ibcast or !in_place=yes");
        const std::string feature = split(replaced(word, "!", ""), '=').front();
        if (!feature.starts_with("mpi_")) Word{feature, trigger.where}.one_of("feature", features);
      }
    }
    triggers.push_back(join(terms, ","));
  }
  return triggers;
}

}  // namespace gamut
