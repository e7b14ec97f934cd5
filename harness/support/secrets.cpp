#include "harness/support/secrets.h"

#include <algorithm>
#include <cctype>

#include "harness/support/regex.h"

namespace gamut {
namespace {

// A shorter value, such as "1" or "true", is everywhere in a log.
constexpr std::size_t kShortestSought = 6;
// A line of this length may have been cut short, in the middle of a secret.
constexpr std::size_t kShortestCutLine = 200;

bool is_secret_name(const std::string& name) {
  static const Regex secret(
      "(?i)token|secret|passw(or)?d|passphrase|credential|authorization|precondition_transports|"
      "(api|access|private|license)key|(pass|pwd)($|[-_.])|(^|[-_.])(pat|pwdhash|auth|cookie|jwt|key|creds?)("
      "$|[-_.])");
  static const Regex ordinary_word("(?i)(by|com|ask)pass|^(old)?pwd$");
  return secret.found_in(name) && secret.found_in(ordinary_word.replaced_in(name, ""));
}

// The pattern finds the user and password of a URL, or a token in their place. A password may have a slash,
// unless it then reads as a port.
const Regex& url_login() {
  static const Regex login(R"(://([^/\s:]*:[^/\s]+|[^/\s:]+:\d*[^/\s\d]\S*)@|(?i:https?)://([^/\s:@]+)@)");
  return login;
}

const Regex& forge_token() {
  static const Regex token(R"(\b((?:gh[pousr]_|github_pat_|glpat-)[\w.-]+))");
  return token;
}

// "--api-key" gives API_KEY.
std::string variable_for(std::string_view option) {
  std::string name;
  for (const unsigned char c : option.substr(option.find_first_not_of('-')))
    name += std::isalnum(c) != 0 ? static_cast<char>(std::toupper(c)) : '_';
  return name;
}

bool takes_secret(const std::string& option) {
  static const Regex ends_in_secret(R"((?i)^--?([a-z][\w-]*)?(token|secret|pass(w(or)?d|phrase)?|pwd|key)$)");
  return ends_in_secret.found_in(option) && is_secret_name(option) && !option.starts_with("--no-");
}

// Such options are `-genv NAME VALUE` and `--mca NAME VALUE`.
bool takes_name_and_value(const std::string& option) {
  return option == "-env" || option == "-genv" || (option.starts_with('-') && option.ends_with("mca"));
}

std::string unquoted(const std::string& value) {
  const bool is_quoted =
      value.size() >= 2 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0];
  return is_quoted ? value.substr(1, value.size() - 2) : value;
}

bool stands_after_label(const Secret& secret, std::string_view text, std::size_t start,
                        std::string_view word_before) {
  const std::size_t end = start + secret.value.size();
  if (secret.label.empty() || (end < text.size() && std::isalnum(static_cast<unsigned char>(text[end])) != 0))
    return false;
  const std::string_view bare_label = std::string_view(secret.label).substr(0, secret.label.size() - 1);
  return text.substr(0, start).ends_with(secret.label) || (start == 0 && word_before == bare_label);
}

// Withholds the end of each long line, if that end is the beginning of `value`.
void hide_cut_value(std::string& text, std::string_view value) {
  const std::string_view beginning = value.substr(0, kShortestSought);
  for (std::size_t at = text.find(beginning); at != std::string::npos; at = text.find(beginning, at + 1)) {
    const std::size_t line_start = text.rfind('\n', at) + 1;
    const std::size_t line_end = std::min(text.find('\n', at), text.size());
    const std::string_view rest = std::string_view(text).substr(at, line_end - at);
    if (line_end - line_start >= kShortestCutLine && value.starts_with(rest))
      text.replace(at, rest.size(), kWithheld);
  }
}

Strings own_arguments() try {
  return split(read_file("/proc/self/cmdline"), '\0');
} catch (const std::system_error&) {
  return {};
}

}  // namespace

bool is_secret(const std::string& name, const std::string& value) {
  if (url_login().found_in(value) || forge_token().found_in(value)) return true;
  // A variable such as KEY_DIR or PBS_O_PWD only says where something is.
  return is_secret_name(name) && !(value.starts_with('/') && is_folder(value));
}

Environment without_secrets(Environment environment) {
  for (auto& [name, value] : environment) {
    if (is_secret(name, value)) value = kWithheld;
  }
  return environment;
}

Secrets::Secrets() {
  add(own_environment()).add_arguments(own_arguments());
}

Secrets::Secrets(const Command& command) {
  add(own_environment()).add(command.environment).add_arguments(command.words);
}

Secrets& Secrets::add(const Environment& environment) {
  for (const auto& [name, value] : environment) {
    if (is_secret(name, value)) add_secret(name, value, name + "=");
    add_within(value);
  }
  return *this;
}

Secrets& Secrets::add_arguments(const Strings& words) {
  static const Regex assignment(R"(^(-*[A-Za-z_][\w.-]*)=)");
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (const auto name = assignment.capture(word); name && is_secret_name(*name)) {
      const std::string value = word.substr(name->size() + 1);
      if (is_secret(*name, value)) add_secret(variable_for(*name), value, *name + "=");
    }
    const bool follows_option = i >= 1 && takes_secret(words[i - 1]) && !word.starts_with('-');
    const bool follows_name = i >= 2 && takes_name_and_value(words[i - 2]) && is_secret_name(words[i - 1]);
    if (follows_option || follows_name) add_secret(variable_for(words[i - 1]), word, words[i - 1] + " ");
    const bool is_login = i >= 1 && (words[i - 1] == "-u" || words[i - 1] == "--user");
    if (const std::size_t colon = word.find(':'); is_login && colon != std::string::npos)
      add_secret("PASSWORD", word.substr(colon + 1), "");
    add_within(word);
  }
  return *this;
}

Secrets& Secrets::add_values(const Strings& values) {
  for (const std::string& value : values) add_secret("SECRET", value, "");
  return *this;
}

// `text` may be a script, a list of options or a URL.
void Secrets::add_within(const std::string& text) {
  // A value that starts with '$' is a shell's variable, and no secret itself.
  static const std::string kValue = R"(("[^"$][^"]*"|'[^']+'|[^\s"'$,;&-][^\s"',;&]*))";
  static const Regex assignment(R"((?:^|[\s,;?&="'])(-*[A-Za-z_][\w.-]*)=)" + kValue);
  static const Regex option(R"((?:^|\s)(--?[A-Za-z][\w-]*) )" + kValue);
  static const Regex header(R"((?i)\b(?:bearer|authorization: *(?:basic|token)|[\w-]*(?:token|key):) +)" +
                            kValue);
  static const Regex member(R"(([A-Za-z_][\w.-]*)(?:["'] *: *|: +))" + kValue);
  if (text.find(':') != std::string::npos) {
    // JSON and YAML write members in this way.
    for (const Strings& groups : member.groups_of_all(text)) {
      const std::string value = unquoted(groups[1]);
      if (takes_secret("--" + groups[0])) add_secret(variable_for(groups[0]), value, "");
    }
  }
  if (text.find('=') != std::string::npos) {
    // A match may hold the next one, as in --export=MY_TOKEN=VALUE.
    for (const Strings& groups : assignment.groups_of_all(text)) {
      const std::string value = unquoted(groups[1]);
      if (is_secret_name(groups[0]) && is_secret(groups[0], value))
        add_secret(variable_for(groups[0]), value, groups[0] + "=");
      if (value.size() < kShortestCutLine) add_within(value);
    }
  }
  if (text.find(' ') != std::string::npos) {
    for (const Strings& groups : option.groups_of_all(text)) {
      if (takes_secret(groups[0])) add_secret(variable_for(groups[0]), unquoted(groups[1]), groups[0] + " ");
    }
    for (const Strings& groups : header.groups_of_all(text)) add_secret("TOKEN", unquoted(groups[0]), "");
  }
  for (const Strings& groups : url_login().groups_of_all(text)) {
    const std::string login = groups[0] + groups[1];
    add_secret("LOGIN", login, "://");
    if (const std::size_t colon = login.find(':'); colon != std::string::npos)
      add_secret("PASSWORD", login.substr(colon + 1), "");
  }
  for (const Strings& groups : forge_token().groups_of_all(text)) add_secret("TOKEN", groups[0], "");
}

void Secrets::add_secret(const std::string& name, const std::string& value, const std::string& label) {
  if (value.empty()) return;
  // Of equal values the first keeps its place, so that a command names the variable that the shell has.
  const auto size_of = [](const Secret& secret) { return secret.value.size(); };
  secrets_.insert(std::ranges::upper_bound(secrets_, value.size(), std::greater(), size_of),
                  {name, value, label});
  // Output is read a line at a time.
  for (const std::string& line : split(value, '\n')) {
    if (trimmed(line) != value) add_secret(name, trimmed(line), "");
  }
}

Strings Secrets::values() const {
  Strings values;
  for (const Secret& secret : secrets_) {
    if (secret.value.size() >= kShortestSought) append_new(values, {secret.value});
  }
  return values;
}

std::vector<Secrets::Place> Secrets::places_in(std::string_view text, std::string_view word_before) const {
  std::vector<Place> places;
  for (const Secret& secret : secrets_) {
    const auto longer_ones = static_cast<std::ptrdiff_t>(places.size());
    for (std::size_t at = text.find(secret.value); at != std::string_view::npos;) {
      const Place place{at, &secret};
      const auto first_to_end_later = std::ranges::upper_bound(places.begin(), places.begin() + longer_ones,
                                                               place.start, std::less(), &Place::end);
      const bool is_taken =
          first_to_end_later != places.begin() + longer_ones && first_to_end_later->start < place.end();
      const bool counts = !is_taken && (secret.value.size() >= kShortestSought ||
                                        stands_after_label(secret, text, at, word_before));
      if (counts) places.push_back(place);
      at = text.find(secret.value, counts ? place.end() : at + 1);
    }
    std::ranges::sort(places, std::less(), &Place::start);
  }
  return places;
}

std::string Secrets::replaced_in(std::string_view text, std::string_view word_before,
                                 const std::function<std::string(const Secret&)>& replacement) const {
  std::string result;
  std::size_t done = 0;
  for (const Place& place : places_in(text, word_before)) {
    result.append(text.substr(done, place.start - done)).append(replacement(*place.secret));
    done = place.end();
  }
  return result.append(text.substr(done));
}

std::string Secrets::hidden_in(std::string_view text, std::string_view word_before) const {
  std::string hidden = replaced_in(text, word_before, [](const Secret&) { return kWithheld; });
  for (const Secret& secret : secrets_) {
    if (text.size() >= kShortestCutLine && secret.value.size() > kShortestSought)
      hide_cut_value(hidden, secret.value);
  }
  return hidden;
}

std::string Secrets::shell_word(std::string_view word, std::string_view word_before) const {
  std::string quoted;
  std::size_t done = 0;
  for (const Place& place : places_in(word, word_before)) {
    if (place.start > done) quoted += shell_quoted(word.substr(done, place.start - done));
    quoted += "\"$" + place.secret->name + "\"";
    done = place.end();
  }
  return done < word.size() || word.empty() ? quoted + shell_quoted(word.substr(done)) : quoted;
}

Strings Secrets::hidden_in_words(const Strings& words) const {
  Strings hidden;
  for (std::size_t i = 0; i < words.size(); ++i)
    hidden.push_back(hidden_in(words[i], i == 0 ? "" : words[i - 1]));
  return hidden;
}

}  // namespace gamut
