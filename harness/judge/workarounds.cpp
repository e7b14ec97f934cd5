#include "harness/judge/workarounds.h"

namespace gamut {

std::vector<Environment> workarounds_for(const Strings& diagnoses, const Configuration& configuration,
                                         const DataFiles& data) {
  const auto is_set = [&](const auto& setting) {
    return variable(setting.first, configuration.launch.recipe.environment) == setting.second;
  };
  std::vector<Environment> workarounds;
  for (const std::string& id : diagnoses) {
    for (const Workaround& workaround : data.find_diagnosis(id)->workarounds) {
      const bool suits =
          (workaround.mpi.empty() || workaround.mpi == configuration.mpi) &&
          (workaround.transports.empty() || any_glob_matches(workaround.transports, configuration.transport));
      if (suits && !std::ranges::all_of(workaround.environment, is_set) &&
          !contains(workarounds, workaround.environment))
        workarounds.push_back(workaround.environment);
    }
  }
  return workarounds;
}

std::vector<TriedWorkaround> try_workarounds(const std::vector<Environment>& workarounds,
                                             const Attempt& attempt) {
  std::vector<TriedWorkaround> tried;
  for (const Environment& workaround : workarounds) {
    if (tried.emplace_back(TriedWorkaround{workaround, attempt(workaround)}).verdict == Verdict::pass) break;
  }
  return tried;
}

}  // namespace gamut
