#include "harness/commands/bisect/settings.h"

#include <algorithm>

#include "harness/support/errors.h"
#include "harness/support/regex.h"
#include "harness/support/text_file.h"

namespace gamut {
namespace {

bool describes_session(const std::string& name) {
  static const Regex names(
      "^(_|SHLVL|(OLD)?PWD|HOME|USER|LOGNAME|HOSTNAME|TMPDIR|DISPLAY|(SSH|XDG|PBS|LSB)_.*|FLUX_(URI|JOB_.*)|"
      "SLURM_(JOB|STEP|NODE|NNODES|NTASKS|NPROCS|TASK|PROCID|LOCALID|GTIDS|SUBMIT|SRUN|LAUNCH).*)$");
  return names.found_in(name);
}

// Bash writes a value that has control characters as $'...'.
std::string without_c_escapes(std::string_view text) {
  static const Regex piece(R"((?s)\\([0-7]{1,3})|\\(.)|([^\\]+))");
  constexpr std::string_view kLetters = "abeEfnrtv";
  constexpr std::string_view kMeanings = "\a\b\x1b\x1b\f\n\r\t\v";
  std::string result;
  for (const Strings& groups : piece.groups_of_all(text)) {
    const std::string& octal = groups[0];
    const std::string& escaped = groups[1];
    if (!octal.empty()) {
      result += static_cast<char>(std::stoi(octal, nullptr, 8));
    } else if (!escaped.empty() && kLetters.find(escaped) != std::string_view::npos) {
      result += kMeanings[kLetters.find(escaped)];
    } else {
      result += escaped + groups[2];
    }
  }
  return result;
}

struct ShellValue {
  std::string value;
  std::size_t length = 0;
};

// Reads one word as a shell does. The word may span lines, and only a comment may follow it.
std::optional<ShellValue> read_shell_value(std::string_view text) {
  static const Regex piece(R"re((?s)^('[^']*'|"(?:[^"\\]|\\.)*"|\$'(?:[^'\\]|\\.)*'|\\.|[^\s'"\\]))re");
  static const Regex escape_in_quotes(R"(\\(?:(["\\$`])|\n))");
  static const Regex line_end(R"(^([ \t]*|[ \t]+#.*)(?:\n|$))");
  ShellValue read;
  while (const auto next = piece.capture(text.substr(read.length))) {
    read.length += next->size();
    if (next->starts_with("$'")) {
      read.value += without_c_escapes(next->substr(2, next->size() - 3));
    } else if (next->starts_with('\'')) {
      read.value += next->substr(1, next->size() - 2);
    } else if (next->starts_with('"')) {
      read.value += escape_in_quotes.replaced_in(next->substr(1, next->size() - 2), "\\1");
    } else {
      read.value += next->starts_with('\\') ? next->substr(1) : *next;
    }
  }
  const auto rest = line_end.capture(text.substr(read.length));
  if (!rest) return std::nullopt;
  read.length += rest->size();
  return read;
}

// `env` quotes nothing, so a value stands as it is unless it looks written by hand: in quotes, or followed by
// a '#' that stands alone.
std::string plain_value(const std::string& text) {
  static const Regex before_comment(R"(^(.*?)\s+#(?:\s|$))");
  const std::string value = trimmed(text);
  if (value.starts_with('"') || value.starts_with('\'')) {
    if (const auto quoted = read_shell_value(value)) return quoted->value;
  }
  return before_comment.capture(text).value_or(value);
}

class EnvironmentReader {
 public:
  EnvironmentReader(const fs::path& file, std::string_view text) : file_(file), text_(text) {}

  Environment read_entries_of_env_0() && {
    for (const std::string& entry : split(text_, '\0')) {
      const std::size_t equals = entry.find('=');
      if (equals == std::string::npos && !trimmed(entry).empty())
        throw InputError(file_.string() + ": an entry is not NAME=VALUE");
      if (assignment_.found_in(entry)) environment_[entry.substr(0, equals)] = entry.substr(equals + 1);
    }
    return std::move(environment_);
  }

  Environment read_lines() && {
    bool is_in_function = false;
    for (; at_ < text_.size(); ++at_) {
      const std::string line(text_.substr(at_, text_.find('\n', at_) - at_));
      std::size_t length = line.size();
      if (is_in_function || line.starts_with("BASH_FUNC_")) {
        is_in_function = !line.starts_with('}');
      } else if (const auto keyword = export_.capture(line)) {
        length = read_export(line, keyword->size());
      } else if (const auto name = assignment_.capture(line)) {
        environment_[*name] = plain_value(line.substr(line.find('=') + 1));
      } else if (!trimmed(line).empty() && !trimmed(line).starts_with('#')) {
        reject("this is not NAME=VALUE; for values of several lines, write the file with `env -0`");
      }
      at_ += length;
    }
    return std::move(environment_);
  }

 private:
  std::size_t read_export(const std::string& line, std::size_t keyword_length) {
    const std::string statement = line.substr(keyword_length);
    // A variable can be exported and yet have no value, and then no program sees it.
    if (name_alone_.found_in(statement)) return line.size();
    const auto name = assignment_.capture(statement);
    if (!name) reject("this is not NAME=VALUE");
    const std::size_t value_start = line.find('=') + 1;
    if (const auto read = read_shell_value(text_.substr(at_ + value_start))) {
      environment_[*name] = read->value;
      return value_start + read->length;
    }
    const std::string value = line.substr(value_start);
    if (value.starts_with('"') || value.starts_with('\'')) reject("the quotes of " + *name + " do not match");
    environment_[*name] = plain_value(value);
    return line.size();
  }

  [[noreturn]] void reject(const std::string& cause) const {
    const auto line = 1 + std::ranges::count(text_.substr(0, at_), '\n');
    throw InputError(fmt::format("{}:{}: {}", file_.string(), line, cause));
  }

  const fs::path& file_;
  std::string_view text_;
  std::size_t at_ = 0;
  Environment environment_;
  Regex export_{R"(^(\s*(?i:export|declare|typeset)(?: +-[a-zA-Z]+)* +))"};
  Regex assignment_{R"(^\s*([A-Za-z_]\w*)=)"};
  Regex name_alone_{R"(^[A-Za-z_]\w*\s*(#.*)?$)"};
};

}  // namespace

Environment read_environment_file(const fs::path& file) {
  const std::string text = read_small_file(file);
  Environment environment =
      text.find('\0') != std::string::npos
          ? EnvironmentReader(file, text).read_entries_of_env_0()
          : EnvironmentReader(file, replaced(replaced(text, "\r\n", "\n"), "\r", "\n")).read_lines();
  std::erase_if(environment, [](const auto& entry) { return describes_session(entry.first); });
  return environment;
}

}  // namespace gamut
