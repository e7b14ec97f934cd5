#include "harness/commands/bisect/settings.h"

#include "harness/support/secrets.h"

namespace gamut {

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
  const Secrets secrets = Secrets().add(good).add(bad);
  const auto value = [&](const Environment& environment) -> std::string {
    if (!environment.contains(name)) return "unset";
    return is_secret(name, environment.at(name)) ? kWithheld
                                                 : shell_quoted(secrets.hidden_in(environment.at(name)));
  };
  return fmt::format("{}{}{} (was {})", name, bad.contains(name) ? "=" : " ", value(bad), value(good));
}

}  // namespace gamut
