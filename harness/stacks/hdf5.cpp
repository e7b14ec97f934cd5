// Gamut does not use CMake's FindHDF5, which takes the first HDF5, whichever MPI that was built against.

#include "harness/stacks/optional_library.h"
#include "harness/support/errors.h"

namespace gamut {
namespace {

struct Hdf5 {
  fs::path prefix;
  fs::path library;
  std::string configuration;

  bool is_parallel() const { return Regex(R"((?m)^#define H5_HAVE_PARALLEL 1)").found_in(configuration); }
  bool is_static() const { return library.extension() == ".a"; }
};

// Parallel builds come first. Debian keeps one for each MPI below /usr.
std::vector<Hdf5> installed_in(const fs::path& top) {
  Strings prefixes = files_matching(top, "lib/*/hdf5/*");
  prefixes.insert(prefixes.begin(), top);
  std::vector<Hdf5> found;
  for (const fs::path prefix : prefixes) {
    Strings libraries;
    for (const char* pattern : {"lib*/libhdf5.so", "lib*/libhdf5.a"})
      append(libraries, files_matching(prefix, pattern));
    std::string configuration;
    for (const std::string& header : files_matching(prefix, "include/H5pubconf*.h"))
      configuration += read_file(header);
    if (!libraries.empty() && !configuration.empty())
      found.push_back({prefix, libraries.front(), configuration});
  }
  std::stable_partition(found.begin(), found.end(), [](const Hdf5& hdf5) { return hdf5.is_parallel(); });
  return found;
}

void check_mpi(const Hdf5& hdf5, const LibrarySearch& search) {
  if (!hdf5.is_parallel()) return;
  if (!hdf5.is_static()) search.check_mpi_of(hdf5.library, "HDF5");
  // Where no library is named, the symbols still tell Open MPI from the others.
  constexpr std::string_view kOpenMpis = "ompi_mpi_byte";
  const bool wants_open_mpi = read_file(hdf5.library).find(kOpenMpis) != std::string::npos;
  if (wants_open_mpi != (search.stack.interface.find(kOpenMpis) != std::string::npos)) {
    throw SetupError(
        fmt::format("this HDF5 was built against another MPI: {} is {}for Open MPI, unlike the stack",
                    hdf5.library.string(), wants_open_mpi ? "" : "not "));
  }
}

Strings extra_libraries(const Hdf5& hdf5) {
  const fs::path settings = hdf5.library.parent_path() / "libhdf5.settings";
  Strings words;
  const std::string line =
      Regex("Extra libraries:(.*)").capture(fs::exists(settings) ? read_file(settings) : "").value_or("");
  for (const std::string& word : split(line, ' ')) {
    if (word.starts_with('-') || word.starts_with('/')) words.push_back(word);
  }
  return words.empty() ? Strings{"-lz"} : words;
}

void take(const Hdf5& hdf5, LibraryBuild& build) {
  build.facts.details = {{"prefix", hdf5.prefix}, {"parallel", hdf5.is_parallel() ? "yes" : "no"}};
  build.facts.version = Regex(R"(#define H5_VERSION "([^"]*))").capture(hdf5.configuration).value_or("");
  // The header is named by its path, since the wrapper's own folders come first and may hold another HDF5.
  build.compile_flags = {"-include", hdf5.prefix / "include" / "hdf5.h", "-idirafter",
                         hdf5.prefix / "include"};
  build.link_words = {fs::canonical(hdf5.library)};
  if (hdf5.is_static()) append(build.link_words, extra_libraries(hdf5));
  build.inputs = {hdf5.library};
}

// Returns whether an HDF5 fits the stack. With `insists`, it is an error to find only others.
bool take_fitting(const fs::path& top, bool insists, const LibrarySearch& search, LibraryBuild& build) {
  std::string first_problem;
  for (const Hdf5& hdf5 : top.empty() ? std::vector<Hdf5>() : installed_in(top)) {
    try {
      check_mpi(hdf5, search);
      take(hdf5, build);
      return true;
    } catch (const SetupError& error) {
      if (first_problem.empty()) first_problem = error.what();
    }
  }
  if (insists && !first_problem.empty()) throw SetupError(first_problem);
  return false;
}

}  // namespace

void find_hdf5(const LibrarySearch& search, LibraryBuild& build) {
  if (search.spec.hdf5) {
    take_fitting(search.spec.hdf5->text, /*insists=*/true, search, build);
    return;
  }
  if (take_fitting(search.stack.prefix, /*insists=*/false, search, build)) return;
  for (const std::string name : {"HDF5_ROOT", "HDF5_DIR"}) {
    try {
      if (take_fitting(search.first_set({name}), /*insists=*/true, search, build)) return;
    } catch (const SetupError& error) {
      throw SetupError("$" + name + ": " + error.what());
    }
  }
  for (const char* wrapper : {"h5pcc", "h5cc"}) {
    const auto found = find_program(wrapper, search.stack.environment);
    if (found && take_fitting(found->parent_path().parent_path(), /*insists=*/false, search, build)) return;
  }
  take_fitting("/usr", /*insists=*/false, search, build);
}

}  // namespace gamut
