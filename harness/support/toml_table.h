// TOML is read strictly. Each error is an InputError that names the file, the line and the cause.
#pragma once

#include <memory>
#include <optional>

#include "harness/support/named_enum.h"
#include "harness/support/regex.h"

namespace gamut {

struct Word {
  std::string text;
  std::string where;  // The place is written as "file:line".

  [[noreturn]] void reject(const std::string& cause) const;
  // Returns the text in lower case, which has to be among `valid`.
  std::string one_of(std::string_view what, const Strings& valid) const;
  template <NamedEnum Enum>
  Enum as(std::string_view what) const {
    return value_named<Enum>(one_of(what, all_names<Enum>())).value();
  }
  Regex regex() const;
};

Strings texts_of(const std::vector<Word>& words);

// Keys are matched without regard to letter case, except the names of environment variables.
class TomlTable {
 public:
  static constexpr std::size_t kLongestLine = 8192;
  static constexpr std::size_t kDeepestValue = 32;

  static TomlTable load(const fs::path& file);

  void allow_only(const Strings& keys) const;

  bool has(const std::string& key) const;
  bool is_list(const std::string& key) const;
  std::optional<Word> word(const std::string& key) const;
  Word required_word(const std::string& key) const;
  std::string text(const std::string& key) const;
  std::vector<Word> words(const std::string& key) const;
  Strings texts(const std::string& key) const;
  Strings choices(const std::string& key, std::string_view what, const Strings& valid) const;
  template <NamedEnum Enum>
  std::vector<Enum> choices(const std::string& key, std::string_view what) const {
    return values_named<Enum>(choices(key, what, all_names<Enum>()));
  }
  std::vector<Regex> regexes(const std::string& key) const;
  bool flag(const std::string& key) const;
  std::optional<unsigned> number(const std::string& key, unsigned least, unsigned most) const;
  std::optional<double> positive(const std::string& key) const;
  std::optional<double> seconds(const std::string& key) const;
  Environment environment(const std::string& key) const;
  // Each variable has one value, or a list of different ones.
  std::map<std::string, Strings> environment_lists(const std::string& key) const;
  TomlTable table(const std::string& key) const;
  std::vector<TomlTable> tables(const std::string& key) const;

  std::string where(const std::string& key = "") const;
  [[noreturn]] void reject(const std::string& key, const std::string& cause) const;

 private:
  struct Contents;
  explicit TomlTable(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

  std::shared_ptr<const Contents> contents_;
};

}  // namespace gamut
