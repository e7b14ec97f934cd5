#include "harness/commands/bisect/candidates.h"

#include "harness/stacks/conda.h"

namespace gamut {
namespace {

void put_in(std::vector<Word>& words, const Word& word, std::string (*name_of)(const std::string&)) {
  const auto same =
      std::ranges::find_if(words, [&](const Word& each) { return name_of(each.text) == name_of(word.text); });
  if (same == words.end()) return words.push_back(word);
  *same = word;
}

std::string module_name(const std::string& module) {
  return module.substr(0, module.rfind('/'));
}

}  // namespace

Candidate with_package(StackSpec stack, const std::string& package, const std::string& version) {
  stack.prefix.reset();
  // With a single '=', 4.1 would mean the last of 4.1.*.
  const bool is_whole = std::ranges::count(version, '.') >= 2;
  put_in(stack.conda, {package + (is_whole ? "=" : "==") + version, "--conda"}, package_of);
  return {stack, {}, package, version};
}

Candidate with_module(StackSpec stack, const std::string& module) {
  put_in(stack.modules, {module, "--modules"}, module_name);
  return {stack};
}

Candidate with_prefix(StackSpec stack, const std::string& part, const fs::path& prefix) {
  const Word word{prefix, "--part " + part};
  if (part == "mpi") {
    stack.conda.clear();
    stack.prefix = word;
  } else if (part == "library") {
    for (const char* folder : {"lib64", "lib"}) {
      if (fs::is_directory(prefix / folder))
        stack.library_path.insert(stack.library_path.begin(), {prefix / folder, word.where});
    }
  } else if (part == "kokkos") {
    stack.kokkos = word;
  } else {
    stack.hdf5 = word;
  }
  return {stack, fs::weakly_canonical(prefix)};
}

}  // namespace gamut
