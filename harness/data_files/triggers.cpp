#include "harness/data_files/triggers.h"

#include <bit>

#include "suites/support/trigger_features.h"

namespace gamut {

void check_feature(const Word& feature) {
  const std::string name = split(feature.text, '=').front();
  Strings names;
  for (const protocol::TriggerFeature& each : protocol::kTriggerFeatures) names.emplace_back(each.name);
  Word{name, feature.where}.one_of("feature", names);
  if (feature.text.find_first_of("*?") != std::string::npos) return;
  const auto* known = std::ranges::find(protocol::kTriggerFeatures, name, &protocol::TriggerFeature::name);
  if (!Regex("^" + name + known->values + "$").found_in(feature.text))
    feature.reject("no operation has '" + feature.text + "'; the feature is written " + name + known->values);
  if (name == "over" &&
      !std::has_single_bit(std::strtoul(feature.text.c_str() + name.size() + 1, nullptr, 10)))
    feature.reject("'over' takes a power of two");
}

Strings read_triggers(const TomlTable& table, const std::string& key) {
  const Regex term_syntax(R"(^(!?(mpi_[\w*?]+|\w+(=[\w*?]+)?)\|)+$)");
  Strings triggers;
  for (const Word& trigger : table.words(key)) {
    const Strings terms = split(lower_case(trigger.text), ' ');
    if (terms.empty()) trigger.reject("this would excuse too much: the trigger is empty");
    for (const std::string& term : terms) {
      if (!term_syntax.found_in(term + "|"))
        trigger.reject("'" + printable(term) +
                       "' is not a term such as MPI_Bcast|MPI_Ibcast or !in_place=yes");
      for (const std::string& word : split(replaced(term, "!", ""), '|')) {
        if (!word.starts_with("mpi_")) check_feature({word, trigger.where});
      }
    }
    triggers.push_back(join(terms, ","));
  }
  return triggers;
}

}  // namespace gamut
