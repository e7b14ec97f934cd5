#include "harness/stacks/units.h"

#include "harness/support/regex.h"

namespace gamut {
namespace {

// The headers take about as long to compile as this many bytes of a suite.
constexpr std::uintmax_t kBytesForHeaders = 25000;
// This is gamut::define_cases(gamut::Catalog&), which main calls.
constexpr const char* kDefineCases = "_ZN5gamut12define_casesERNS_7CatalogE";

std::uintmax_t bytes_of(const SourceFolder& folder) {
  std::uintmax_t bytes = 0;
  for (const std::string& file : folder.files) bytes += fs::file_size(file);
  return bytes;
}

std::string entry_of(const SourceFolder& suite) {
  return "gamut_cases_" + suite.digest;
}

// Headers from outside the suite must not be seen for the first time within its namespace.
std::string outside_includes(const SourceFolder& suite, const fs::path& root) {
  static const Regex include(R"((?m)^(#include [<"]([^>"]+)[>"]))");
  Strings files = suite.files;
  append(files, files_matching(suite.folder, "*.h"));
  std::string lines;
  for (const std::string& file : files) {
    for (const Strings& groups : include.groups_of_all(read_file(file))) {
      const bool is_own =
          (root / groups[1]).parent_path() == suite.folder || is_file(suite.folder / groups[1]);
      if (!is_own) lines += groups[0] + "\n";
    }
  }
  return lines;
}

}  // namespace

std::vector<Unit> units_of(std::vector<SourceFolder> suites, const SourceFolder& besides, unsigned cores) {
  const auto keepers =
      static_cast<std::size_t>(std::ranges::count(suites, true, &SourceFolder::keeps_namespace));
  std::vector<Unit> units(std::max({std::size_t{cores}, keepers, std::size_t{1}}));
  std::vector<std::uintmax_t> loads(units.size());
  loads.back() = kBytesForHeaders + bytes_of(besides);
  std::ranges::stable_sort(suites, std::greater(), [](const SourceFolder& suite) {
    return std::pair(suite.keeps_namespace, bytes_of(suite));
  });
  for (std::size_t i = 0; i < suites.size(); ++i) {
    const auto lightest = static_cast<std::size_t>(std::ranges::min_element(loads) - loads.begin());
    const std::size_t chosen = suites[i].keeps_namespace ? i : lightest;
    units[chosen].insert(units[chosen].begin(), suites[i]);
    loads[chosen] += bytes_of(suites[i]);
  }
  std::erase_if(units, [](const Unit& unit) { return unit.empty(); });
  return units;
}

std::string source_of(const SourceFolder& folder, const fs::path& root) {
  std::string lines;
  for (const fs::path file : folder.files)
    lines += fmt::format("#include <{}>\n", file.lexically_relative(root).string());
  return lines;
}

// Each suite but the last has a namespace of its own, so that the names of two suites cannot clash.
std::string source_of(const Unit& unit, const fs::path& root) {
  std::string text = "#include <suites/support/catalog.h>\n";
  for (const SourceFolder& suite : unit) {
    const std::string entry = entry_of(suite);
    std::string definer;
    if (&suite != &unit.back()) {
      text += outside_includes(suite, root);
      text += fmt::format("namespace gamut::suite_{} {{\n{}}}\n", suite.digest, source_of(suite, root));
      definer = fmt::format("gamut::suite_{}::gamut::define_cases", suite.digest);
    } else {
      text += fmt::format("#define define_cases define_cases_{}\n{}", suite.digest, source_of(suite, root));
      definer = "gamut::define_cases";
    }
    text += fmt::format("extern \"C\" void {}(gamut::Catalog& catalog) {{ {}(catalog); }}\n", entry, definer);
  }
  return text;
}

std::string flag_that_selects(const SourceFolder& suite) {
  return fmt::format("-Wl,--defsym={}={}", kDefineCases, entry_of(suite));
}

}  // namespace gamut
