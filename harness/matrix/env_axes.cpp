#include "harness/matrix/env_axes.h"

namespace gamut {
namespace {

constexpr std::size_t kMostStacksOfEntry = 1000;

// A name ends up in ids and in the names of folders, so it holds only a short and plain value. Even the
// digest of a secret would let a guess be tested, so a secret gives only its place in the list.
std::string label_of(const std::string& variable, const Strings& values, std::size_t place,
                     const Secrets& secrets) {
  const std::string& value = values[place];
  if (is_secret(variable, value) || secrets.hidden_in(value) != value)
    return fmt::format("{}#{}", variable, place + 1);
  const auto is_alike = [&](const std::string& other) { return lower_case(other) == lower_case(value); };
  const bool is_plain =
      Regex(R"(^[\w.,:^()+-]{0,40}$)").found_in(value) && std::ranges::count_if(values, is_alike) == 1;
  return is_plain ? variable + "=" + value : variable + "#" + Digest().add(value).hex().substr(8);
}

}  // namespace

std::vector<StackSpec> multiply_by_env(std::vector<StackSpec> stacks, const TomlTable& entry) {
  const std::map<std::string, Strings> variables = entry.environment_lists("env");
  Secrets secrets;
  for (const auto& [variable, values] : variables) {
    for (const std::string& value : values) secrets.add({{variable, value}});
  }
  for (const auto& [variable, values] : variables) {
    if (stacks.size() * values.size() > kMostStacksOfEntry)
      entry.reject("env", fmt::format("the lists of 'env' give more than {} stacks", kMostStacksOfEntry));
    std::vector<StackSpec> variants;
    for (const StackSpec& stack : stacks) {
      for (std::size_t place = 0; place < values.size(); ++place) {
        StackSpec& variant = variants.emplace_back(stack);
        variant.environment[variable] = values[place];
        if (values.size() > 1) variant.name += "+" + label_of(variable, values, place, secrets);
      }
    }
    stacks = std::move(variants);
  }
  return stacks;
}

}  // namespace gamut
