#include "harness/support/toml_table.h"

#include <toml++/toml.h>

#include <cmath>

#include "harness/support/errors.h"
#include "harness/support/text_file.h"
#include "harness/support/toml_depth.h"

namespace gamut {

struct TomlTable::Contents {
  std::string file;
  std::shared_ptr<const toml::table> document;
  const toml::table* table;

  std::string where(const toml::source_region& region) const {
    return fmt::format("{}:{}", file, std::max<std::size_t>(region.begin.line, 1));
  }

  [[noreturn]] void reject(const toml::node& node, const std::string& cause) const {
    Word{"", where(node.source())}.reject(cause);
  }

  const toml::node* find(const std::string& key) const {
    if (table == nullptr) return nullptr;
    const toml::node* found = nullptr;
    for (const auto& [name, node] : *table) {
      if (lower_case(name.str()) != key) continue;
      if (found != nullptr) reject(node, fmt::format("'{}' is given twice, in different letter case", key));
      found = &node;
    }
    return found;
  }

  Word word(const toml::node& node, const std::string& key) const {
    if (!node.is_string()) reject(node, fmt::format("'{}' takes text in quotes", key));
    const std::string& text = node.as_string()->get();
    if (text.find('\0') != std::string::npos) reject(node, fmt::format("'{}' holds a null character", key));
    return {text, where(node.source())};
  }

  std::string value_of_variable(const toml::node& node, const std::string& name) const {
    static const Regex valid_name("^[A-Za-z_][A-Za-z0-9_]*$");
    if (!valid_name.found_in(name))
      reject(node, fmt::format("'{}' is not the name of a variable", printable(name)));
    return node.is_integer() ? std::to_string(node.as_integer()->get()) : word(node, name).text;
  }

  TomlTable child(const toml::table* inner) const {
    return TomlTable(std::make_shared<Contents>(Contents{file, document, inner}));
  }
};

namespace {

std::string read_bounded(const fs::path& file) {
  std::string text = read_small_file(file);
  for (std::size_t start = 0, line = 1; start < text.size(); ++line) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    if (end - start > TomlTable::kLongestLine) {
      throw InputError(fmt::format("{}:{}: longer than the limit of {} bytes a line", file.string(), line,
                                   TomlTable::kLongestLine));
    }
    start = end + 1;
  }
  if (const auto line = line_nested_beyond(text, TomlTable::kDeepestValue)) {
    throw InputError(fmt::format("{}:{}: nested deeper than the limit of {} levels", file.string(), *line,
                                 TomlTable::kDeepestValue));
  }
  return text;
}

}  // namespace

void Word::reject(const std::string& cause) const {
  throw InputError(where + ": " + cause);
}

std::string Word::one_of(std::string_view what, const Strings& valid) const {
  std::string word = lower_case(trimmed(text));
  if (!contains(valid, word)) reject(unknown_word(what, text, valid));
  return word;
}

Regex Word::regex() const {
  try {
    return Regex(text);
  } catch (const std::invalid_argument& error) {
    reject(std::string("bad pattern: ") + error.what());
  }
}

TomlTable TomlTable::load(const fs::path& file) {
  const std::string text = read_bounded(file);
  try {
    auto document = std::make_shared<const toml::table>(toml::parse(text));
    return TomlTable(std::make_shared<Contents>(Contents{file.string(), document, document.get()}));
  } catch (const toml::parse_error& error) {
    throw InputError(
        fmt::format("{}:{}: {}", file.string(), error.source().begin.line, printable(error.description())));
  }
}

void TomlTable::allow_only(const Strings& keys) const {
  if (contents_->table == nullptr) return;
  for (const auto& [name, node] : *contents_->table) {
    if (!contains(keys, lower_case(name.str()))) {
      Word{"", contents_->where(name.source())}.reject(unknown_word("key", name.str(), keys));
    }
  }
}

bool TomlTable::has(const std::string& key) const {
  return contents_->find(key) != nullptr;
}

bool TomlTable::is_list(const std::string& key) const {
  return has(key) && contents_->find(key)->is_array();
}

std::optional<Word> TomlTable::word(const std::string& key) const {
  const toml::node* node = contents_->find(key);
  return node != nullptr ? std::optional(contents_->word(*node, key)) : std::nullopt;
}

Word TomlTable::required_word(const std::string& key) const {
  std::optional<Word> found = word(key);
  if (!found || trimmed(found->text).empty()) reject(key, fmt::format("'{}' is missing or empty", key));
  return *found;
}

std::string TomlTable::text(const std::string& key) const {
  return word(key).value_or(Word{}).text;
}

std::vector<Word> TomlTable::words(const std::string& key) const {
  const toml::node* node = contents_->find(key);
  if (node == nullptr) return {};
  if (!node->is_array()) return {contents_->word(*node, key)};
  std::vector<Word> list;
  for (const toml::node& element : *node->as_array()) list.push_back(contents_->word(element, key));
  return list;
}

Strings TomlTable::texts(const std::string& key) const {
  return texts_of(words(key));
}

Strings TomlTable::choices(const std::string& key, std::string_view what, const Strings& valid) const {
  Strings list;
  for (const Word& element : words(key)) append_new(list, {element.one_of(what, valid)});
  if (has(key) && list.empty())
    reject(key, fmt::format("'{}' is empty; leave it out to get the default", key));
  return list;
}

std::vector<Regex> TomlTable::regexes(const std::string& key) const {
  std::vector<Regex> list;
  for (const Word& element : words(key)) list.push_back(element.regex());
  return list;
}

bool TomlTable::flag(const std::string& key) const {
  const toml::node* node = contents_->find(key);
  if (node != nullptr && !node->is_boolean()) reject(key, fmt::format("'{}' takes true or false", key));
  return node != nullptr && node->as_boolean()->get();
}

std::optional<unsigned> TomlTable::number(const std::string& key, unsigned least, unsigned most) const {
  const toml::node* node = contents_->find(key);
  if (node == nullptr) return std::nullopt;
  const std::int64_t value = node->value_exact<std::int64_t>().value_or(-1);
  if (value < least || value > most)
    reject(key, fmt::format("'{}' takes a whole number from {} to {}", key, least, most));
  return static_cast<unsigned>(value);
}

std::optional<double> TomlTable::positive(const std::string& key) const {
  const toml::node* node = contents_->find(key);
  if (node == nullptr) return std::nullopt;
  const double value = node->is_number() ? node->value_or(0.0) : 0.0;
  if (!(value > 0 && std::isfinite(value))) reject(key, fmt::format("'{}' takes a number above 0", key));
  return value;
}

std::optional<double> TomlTable::seconds(const std::string& key) const {
  constexpr double kMost = 1e6;
  if (!has(key)) return std::nullopt;
  const double value = contents_->find(key)->value_or(0.0);
  if (contents_->find(key)->is_number() && value > 0 && value <= kMost) return value;
  reject(key, fmt::format("'{}' takes a number of seconds above 0 and up to {}", key, kMost));
}

Environment TomlTable::environment(const std::string& key) const {
  const toml::table* variables = table(key).contents_->table;
  if (variables == nullptr) return {};
  Environment environment;
  for (const auto& [variable, node] : *variables) {
    const std::string name(variable.str());
    environment[name] = contents_->value_of_variable(node, name);
  }
  return environment;
}

std::map<std::string, Strings> TomlTable::environment_lists(const std::string& key) const {
  const toml::table* variables = table(key).contents_->table;
  if (variables == nullptr) return {};
  std::map<std::string, Strings> lists;
  for (const auto& [variable, node] : *variables) {
    const std::string name(variable.str());
    Strings& values = lists[name];
    if (!node.is_array()) {
      values = {contents_->value_of_variable(node, name)};
      continue;
    }
    for (const toml::node& element : *node.as_array())
      append_new(values, {contents_->value_of_variable(element, name)});
    if (values.empty()) contents_->reject(node, fmt::format("the list of '{}' is empty", printable(name)));
  }
  return lists;
}

TomlTable TomlTable::table(const std::string& key) const {
  const toml::node* node = contents_->find(key);
  if (node != nullptr && !node->is_table())
    reject(key, fmt::format("'{0}' takes a table, as in [{0}] or {0} = {{ ... }}", key));
  return contents_->child(node != nullptr ? node->as_table() : nullptr);
}

std::vector<TomlTable> TomlTable::tables(const std::string& key) const {
  const toml::node* node = contents_->find(key);
  if (node == nullptr) return {};
  if (!node->is_array_of_tables())
    reject(key, fmt::format("write each '{0}' under [[{0}]], with double brackets", key));
  std::vector<TomlTable> list;
  for (const toml::node& element : *node->as_array()) list.push_back(contents_->child(element.as_table()));
  return list;
}

std::string TomlTable::where(const std::string& key) const {
  const toml::node* node = contents_->find(key);
  if (node == nullptr) node = contents_->table;
  return node != nullptr ? contents_->where(node->source()) : contents_->file;
}

void TomlTable::reject(const std::string& key, const std::string& cause) const {
  Word{"", where(key)}.reject(cause);
}

Strings texts_of(const std::vector<Word>& words) {
  Strings texts;
  std::ranges::transform(words, std::back_inserter(texts), &Word::text);
  return texts;
}

}  // namespace gamut
