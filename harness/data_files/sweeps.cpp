#include "harness/data_files/sweeps.h"

#include "harness/data_files/triggers.h"

namespace gamut {
namespace {

std::optional<Regex> pattern_if_any(const TomlTable& entry, const std::string& key) {
  const std::optional<Word> pattern = entry.word(key);
  return pattern ? std::optional(pattern->regex()) : std::nullopt;
}

Strings required_texts(const TomlTable& entry, const std::string& key) {
  Strings texts = entry.texts(key);
  if (texts.empty()) entry.reject(key, fmt::format("'{}' is missing or empty", key));
  return texts;
}

SweepScope read_scope(const TomlTable& entry, Strings other_keys) {
  append(other_keys, {"mpi", "transports", "launchers", "devices", "nodes"});
  entry.allow_only(other_keys);
  const std::optional<Word> nodes = entry.word("nodes");
  return {lower_case(entry.text("mpi")), entry.texts("transports"), entry.texts("launchers"),
          entry.texts("devices"), nodes ? nodes->as<SweptNodes>("value of 'nodes'") : SweptNodes::any};
}

TunableFamily read_tunable_family(const TomlTable& entry) {
  entry.allow_only({"names", "prefix", "choices", "reading_env"});
  return {required_texts(entry, "names"), entry.text("prefix"), pattern_if_any(entry, "choices"),
          entry.environment("reading_env")};
}

// A misspelt feature would match no operation, and the algorithm would then be blamed for those operations.
std::string read_outside(const TomlTable& entry) {
  Strings features;
  for (const Word& feature : entry.words("outside")) {
    if (!Regex(R"(^\w+(=\w+)?$)").found_in(feature.text))
      feature.reject("'outside' lists features of an operation, such as combiner=noncommutative");
    check_feature(feature);
    features.push_back(feature.text);
  }
  return join(features, "|");
}

CallShape read_call_shape(const TomlTable& entry) {
  entry.allow_only({"name", "words", "calls", "device_memory", "ranks", "fills_nodes", "met_by", "broken_by",
                    "varies_in", "outside"});
  return {lower_case(entry.required_word("name").text),
          entry.required_word("words").text,
          entry.texts("calls"),
          entry.flag("device_memory"),
          pattern_if_any(entry, "ranks"),
          entry.flag("fills_nodes"),
          entry.texts("met_by"),
          entry.texts("broken_by"),
          entry.texts("varies_in"),
          read_outside(entry)};
}

SweepRule read_sweep_rule(const TomlTable& entry, const Strings& shapes) {
  SweepRule rule;
  rule.scope =
      read_scope(entry, {"sweep", "name", "tunable", "values_in", "only", "skip", "unless", "values", "with",
                         "expect", "env", "strict_env", "confirm_env", "confirmed_by", "calls", "affects"});
  rule.sweep = entry.required_word("sweep").as<Sweep>("sweep");
  rule.tunable = entry.text("tunable");
  rule.values = entry.environment_lists("values");
  if (entry.has("tunable") && entry.has("values"))
    entry.reject("values", "give 'tunable' or 'values', not both");
  const bool names_itself = (entry.has("tunable") || entry.has("values")) && !entry.has("name");
  rule.name = names_itself ? "{tunable}={value}" : entry.required_word("name").text;
  if (!Regex(R"(^[\w{}=,.:+-]+$)").found_in(rule.name))
    entry.reject("name", "the name of a setting has only letters, digits and the signs _ = , . : + -");
  rule.values_in = pattern_if_any(entry, "values_in");
  rule.only = entry.texts("only");
  rule.skip = entry.texts("skip");
  rule.unless = entry.text("unless");
  rule.with = entry.environment("with");
  rule.expected = entry.environment("expect");
  rule.environment = entry.environment("env");
  rule.strict_environment = entry.environment("strict_env");
  rule.confirm_environment = entry.environment("confirm_env");
  rule.confirmed_by = entry.regexes("confirmed_by");
  const bool is_confirmed = entry.has("tunable") || entry.has("values") || !rule.with.empty() ||
                            !rule.expected.empty() || !rule.confirmed_by.empty();
  if (!rule.environment.empty() && !is_confirmed)
    entry.reject("env", "nothing would show that 'env' took effect; add 'expect' or 'confirmed_by'");
  rule.calls = entry.texts("calls");
  rule.affects = entry.choices("affects", "shape", shapes);
  if (rule.calls.empty() && rule.affects.empty())
    entry.reject("calls", "a setting needs 'calls' or 'affects', which choose its cases");
  return rule;
}

AlgorithmCondition read_algorithm_condition(const TomlTable& entry, const Strings& shapes) {
  entry.allow_only({"settings", "needs", "falls_back", "source"});
  entry.required_word("source");
  return {required_texts(entry, "settings"), entry.choices("needs", "shape", shapes),
          entry.flag("falls_back")};
}

SettingRefusal read_setting_refusal(const TomlTable& entry) {
  entry.allow_only({"settings", "says"});
  const Regex says = entry.required_word("says").regex();
  if (says.found_in("")) entry.reject("says", "this would excuse too much: it matches any message");
  return {required_texts(entry, "settings"), says};
}

MessageLimits read_message_limits(const TomlTable& entry) {
  return {read_scope(entry, {"tunables"}), required_texts(entry, "tunables")};
}

template <typename Entry, typename Read>
void read_in_front(std::vector<Entry>& entries, const std::vector<TomlTable>& tables, const Read& read) {
  std::ptrdiff_t place = 0;
  for (const TomlTable& table : tables) entries.insert(entries.begin() + place++, read(table));
}

}  // namespace

void SweepData::add(const TomlTable& table) {
  table.allow_only({"refusal", "tunables", "shape", "setting", "condition", "limits"});
  read_in_front(refusals, table.tables("refusal"), read_setting_refusal);
  read_in_front(families, table.tables("tunables"), read_tunable_family);
  read_in_front(shapes, table.tables("shape"), read_call_shape);
  const Strings names = distinct(shapes);
  read_in_front(rules, table.tables("setting"),
                [&](const TomlTable& entry) { return read_sweep_rule(entry, names); });
  read_in_front(conditions, table.tables("condition"),
                [&](const TomlTable& entry) { return read_algorithm_condition(entry, names); });
  read_in_front(limits, table.tables("limits"), read_message_limits);
}

}  // namespace gamut
