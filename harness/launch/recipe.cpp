#include "harness/launch/recipe.h"

#include <algorithm>

namespace gamut {

void LaunchRecipe::set(const Environment& switches) {
  for (const auto& [name, value] : switches)
    (name.starts_with("LD_") ? rank_environment : environment)[name] = value;
}

// Preloading is the only way ahead of conda's RPATH.
void LaunchRecipe::preload_softgpu(const fs::path& folder) {
  const Environment seen_by_ranks = merged(environment, rank_environment);
  // LD_PRELOAD cannot hold a path with a space, so then the loader has to search.
  const bool by_search = folder.string().find(' ') != std::string::npos;
  if (by_search) {
    Strings folders{folder};
    append(folders, split(variable("LD_LIBRARY_PATH", seen_by_ranks), ':'));
    rank_environment["LD_LIBRARY_PATH"] = join(folders, ":");
  }
  Strings preload = split(variable("LD_PRELOAD", seen_by_ranks), ':');
  for (const char* library :
       {"libcuda.so.1", "libnvidia-ml.so.1", "libcudart.so.11.0", "libcudart.so.12", "libcudart.so.13"}) {
    preload.push_back(by_search ? fs::path(library) : folder / library);
  }
  rank_environment["LD_PRELOAD"] = join(preload, ":");
}

Command LaunchRecipe::command(int ranks, const Strings& program) const {
  Strings words = launcher;
  std::ranges::replace(words, std::string("{ranks}"), std::to_string(ranks));
  if (!rank_environment.empty()) words.emplace_back("env");
  append(words, assignments(rank_environment));
  append(words, program);
  return {words, environment};
}

}  // namespace gamut
