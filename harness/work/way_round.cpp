#include "harness/work/way_round.h"

namespace gamut {

std::vector<Environment> ways_round(const Strings& diagnoses, const Configuration& configuration,
                                    const Knowledge& knowledge) {
  const auto is_set = [&](const auto& setting) {
    return variable(setting.first, configuration.launch.environment) == setting.second;
  };
  std::vector<Environment> ways;
  for (const std::string& id : diagnoses) {
    for (const WayRound& way : knowledge.find_diagnosis(id)->ways_round) {
      const bool suits =
          (way.mpi.empty() || way.mpi == configuration.mpi) &&
          (way.transports.empty() || any_glob_matches(way.transports, configuration.transport));
      if (suits && !std::ranges::all_of(way.environment, is_set) &&
          std::ranges::count(ways, way.environment) == 0)
        ways.push_back(way.environment);
    }
  }
  return ways;
}

std::vector<TriedWay> try_ways(const std::vector<Environment>& ways, const Attempt& attempt) {
  std::vector<TriedWay> tried;
  for (const Environment& way : ways) {
    if (tried.emplace_back(TriedWay{way, attempt(way)}).verdict == Verdict::pass) break;
  }
  return tried;
}

}  // namespace gamut
