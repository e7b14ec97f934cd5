#include "harness/stacks/optional_library.h"

#include "harness/model/case_names.h"
#include "harness/support/errors.h"

namespace gamut {
namespace {

struct LibraryKind {
  const char* name;
  const char* title;

  std::optional<Word> StackSpec::*key;
  void (*find)(const LibrarySearch&, LibraryBuild&);
};

constexpr std::array<LibraryKind, 2> kLibraryKinds{{
    {"hdf5", "HDF5", &StackSpec::hdf5, find_hdf5},
    {"kokkos", "Kokkos", &StackSpec::kokkos, find_kokkos},
}};

const LibraryKind* kind_for(const std::string& suite, const DataFiles& data) {
  for (const LibraryKind& kind : kLibraryKinds) {
    if (suite_of(data.cases.by_library.at(kind.name)) == suite) return &kind;
  }
  return nullptr;
}

}  // namespace

std::string LibrarySearch::first_set(const Strings& variables) const {
  return first_variable_set(variables, merged(stack.environment, spec.environment));
}

void LibrarySearch::check_loads(const fs::path& binary) const {
  const Captured listing = capture({{"ldd", binary}, stack.loader_environment(spec)});
  for (const std::string& line : split(listing.err + listing.out, '\n')) {
    if (Regex("not found").found_in(line) && !data.is_driver_library(line))
      throw SetupError("linked with it, the suite cannot start: " + trimmed(line));
  }
}

void LibrarySearch::check_mpi_of(const fs::path& library, const std::string& title) const {
  const Regex mpi(R"(^lib(?:mpi|mpich|mpi_(?:cray|gnu|intel|nvidia|ibm|mt)\w*)\.so)");
  for (const auto& [name, loaded] : needed_libraries(library, stack.loader_environment(spec))) {
    // A library with no path of its own gets the stack's MPI, if that has the name which it asks for.
    const fs::path file = loaded.empty() ? fs::path(libmpi).parent_path() / name : loaded;
    if (std::error_code ignored; !mpi.found_in(name) || fs::equivalent(file, libmpi, ignored)) continue;
    throw SetupError(fmt::format(
        "this {} was built against another MPI: {} needs {}, but the stack's is {}", title, library.string(),
        loaded.empty() ? name : fs::canonical(file).string(), libmpi.empty() ? "a static library" : libmpi));
  }
}

bool needs_library(const std::string& suite, const DataFiles& data) {
  return kind_for(suite, data) != nullptr;
}

LibraryBuild library_for(const std::string& suite, const LibrarySearch& search) {
  const auto* kind = kind_for(suite, search.data);

  const std::optional<Word>& named = search.spec.*kind->key;
  LibraryBuild build{{kind->name, search.data.cases.by_library.at(kind->name), named.has_value()}};
  if (named && named->text == kNoLibrary) {
    build.facts.absent = fmt::format("{} is turned off", kind->title);
    return build;
  }
  try {
    if (std::error_code ignored; named && !fs::is_directory(named->text, ignored))
      throw SetupError(fmt::format("there is no folder '{}'", named->text));
    kind->find(search, build);
    if (!build.link_words.empty()) return build;
    if (named) throw SetupError(fmt::format("there is no {} in '{}'", kind->title, named->text));
    build.facts.absent = fmt::format("no {} was found; name one with --{} or the key '{}'", kind->title,
                                     kind->name, kind->name);
  } catch (const SetupError& error) {
    build.facts.problem = printable((named ? named->where + ": " : "") + error.what());
  }
  return build;
}

}  // namespace gamut
