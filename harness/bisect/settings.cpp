#include "harness/bisect/settings.h"

#include <fmt/format.h>

#include <set>

#include "harness/support/errors.h"
#include "harness/support/secrets.h"
#include "harness/support/toml_table.h"

namespace gamut {
namespace {

bool describes_session(const std::string& name) {
  static const Regex names(
      "^(_|SHLVL|(OLD)?PWD|HOME|USER|LOGNAME|HOSTNAME|TMPDIR|DISPLAY|(SSH|XDG|PBS|LSB)_.*|FLUX_(URI|JOB_.*)|"
      "SLURM_(JOB|STEP|NODE|NNODES|NTASKS|NPROCS|TASK|PROCID|LOCALID|GTIDS|SUBMIT|SRUN|LAUNCH).*)$");
  return names.found_in(name);
}

// Without its quotes, and without a comment after it.
std::string bare(const std::string& value) {
  static const std::array kForms{Regex(R"re(^\s*"(.*?)"(?:\s+#.*)?\s*$)re"),
                                 Regex(R"(^\s*'(.*?)'(?:\s+#.*)?\s*$)"), Regex(R"(^(.*?)\s+#)")};
  for (const Regex& form : kForms) {
    if (const auto inner = form.capture(value)) return *inner;
  }
  return trimmed(value);
}

}  // namespace

Environment read_environment_file(const fs::path& file) {
  std::string text = read_small_file(file);
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  const char separator = text.find('\0') != std::string::npos ? '\0' : '\n';
  if (separator == '\n') text = replaced(replaced(text, "\r\n", "\n"), "\r", "\n");
  const Regex assignment(R"(^\s*(?i:export +|declare -x +)?([A-Za-z_]\w*)=)");
  Environment environment;
  bool is_in_function = false;
  for (std::size_t start = 0, number = 1; start < text.size(); ++number) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    const std::string line = text.substr(start, end - start);
    start = end + 1;
    if (is_in_function || line.starts_with("BASH_FUNC_")) {
      is_in_function = separator == '\n' && !line.starts_with('}');
    } else if (const auto name = assignment.capture(line)) {
      const std::string value = line.substr(line.find('=') + 1);
      if (!describes_session(*name)) environment[*name] = separator == '\0' ? value : bare(value);
    } else if (!trimmed(line).empty() && !trimmed(line).starts_with('#')) {
      throw InputError(fmt::format(
          "{}:{}: this is not NAME=VALUE; for values of several lines, write the file with `env -0`",
          file.string(), number));
    }
  }
  return environment;
}

Strings Settings::differing() const {
  Strings names;
  for (const auto& [name, value] : merged(good, bad)) {
    if (!good.contains(name) || !bad.contains(name) || good.at(name) != value) names.push_back(name);
  }
  return names;
}

Environment Settings::with(const Strings& names) const {
  Environment environment = good;
  for (const std::string& name : names) {
    environment.erase(name);
    if (bad.contains(name)) environment[name] = bad.at(name);
  }
  return environment;
}

std::string Settings::describe(const std::string& name) const {
  const auto value = [&](const Environment& environment) -> std::string {
    if (!environment.contains(name)) return "unset";
    return is_secret(name, environment.at(name)) ? kWithheld : shell_quoted(environment.at(name));
  };
  return fmt::format("{}{}{} (was {})", name, bad.contains(name) ? "=" : " ", value(bad), value(good));
}

}  // namespace gamut
