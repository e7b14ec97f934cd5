#include "harness/stacks/conda.h"

#include <unistd.h>

#include <nlohmann/json.hpp>

#include "harness/support/errors.h"
#include "harness/support/seal.h"
#include "harness/support/secrets.h"
#include "harness/support/terminal.h"
#include "harness/support/version.h"

namespace gamut {
namespace {

constexpr Seconds kInstallLimit{1800};

// micromamba insists on writing to $HOME. A read-only home is replaced, and the user's settings are kept.
Environment micromamba_environment(const fs::path& cache) {
  const fs::path home = cache / "mamba";
  fs::create_directories(home);
  Environment environment;
  if (access(variable("HOME").c_str(), W_OK) != 0) environment["HOME"] = home;
  if (variable("MAMBA_ROOT_PREFIX").empty()) environment["MAMBA_ROOT_PREFIX"] = home;
  for (const char* name : {"CONDARC", "MAMBARC"}) {
    const fs::path settings = variable("HOME") + "/." + lower_case(name);
    if (variable(name).empty() && path_exists(settings)) environment[name] = settings;
  }
  return environment;
}

Captured micromamba(Strings words, const fs::path& cache) {
  words.insert(words.begin(), "micromamba");
  append(words, {"--override-channels", "--channel", "conda-forge"});
  return capture({words, micromamba_environment(cache)}, kInstallLimit);
}

std::optional<Strings> available_versions(const std::string& spec, const fs::path& cache) {
  const auto answer =
      nlohmann::json::parse(micromamba({"search", "--json", spec}, cache).out, nullptr, false);
  const nlohmann::json::json_pointer packages("/result/pkgs");
  if (!answer.is_object() || !answer.contains(packages)) return std::nullopt;
  Strings versions;
  for (const auto& package : answer.at(packages)) versions.push_back(package.value("version", ""));
  return versions;
}

std::optional<std::string> explain_bad_spec(const std::vector<Word>& specs, const fs::path& cache) {
  const Strings usual_packages{"openmpi", "mpich",     "mvapich",     "impi-devel",
                               "ucx",     "libfabric", "cuda-version"};
  for (const Word& spec : specs) {
    if (const auto matching = available_versions(spec.text, cache); !matching || !matching->empty()) continue;
    const std::string package = package_of(spec.text);
    const Strings versions = available_versions(package, cache).value_or(Strings());
    const std::string wanted =
        spec.text.substr(std::min(spec.text.find_first_of("0123456789", package.size()), spec.text.size()));
    const std::string corrected = versions.empty()
                                      ? nearest(package, usual_packages) + spec.text.substr(package.size())
                                      : package + "=" + nearest(wanted, versions);
    if (corrected == spec.text) continue;  // The spec is right, so it is the channel that cannot be reached.
    return fmt::format("{}: conda-forge has no '{}'; did you mean '{}'?", spec.where, spec.text, corrected);
  }
  return std::nullopt;
}

// Settings in etc/ are left out, since a user may edit them.
void seal_environment(const fs::path& prefix, const fs::path& seal) {
  Strings files;
  for (const char* folder : {"bin", "include", "lib", "libexec", "share/openmpi", "targets"})
    append(files, files_below(prefix / folder));
  // Python writes its compiled files again whenever it sees fit.
  std::erase_if(files, [](const std::string& file) { return file.ends_with(".pyc"); });
  write_seal(seal, files, SealBy::size);
}

}  // namespace

fs::path conda_packages(const std::vector<Word>& specs, const fs::path& cache) {
  const Strings wanted = texts_of(specs);
  const std::string shown = Secrets().add_arguments(wanted).hidden_in(join(wanted, " "));
  fs::path prefix = cache / "conda" / Digest().add(wanted).hex();
  const fs::path specs_file = prefix / "gamut-specs";
  const fs::path seal = prefix / "gamut-seal";
  const FileLock lock(prefix.string() + ".lock");
  // An environment without a seal is trusted, since there may be no network to install it again.
  if (fs::exists(specs_file) && !fs::exists(seal)) seal_environment(prefix, seal);
  if (is_intact(seal)) return prefix;

  if (fs::exists(seal)) announce("the conda environment " + prefix.string() + " is damaged");
  if (!find_program("micromamba")) {
    throw SetupError(specs[0].where +
                     ": conda specs need micromamba on PATH; see https://mamba.readthedocs.io");
  }
  announce("installing " + shown + " from conda-forge");
  fs::remove_all(prefix);
  // An environment's files are hard links into micromamba's own cache, which is then damaged too.
  Strings words{"create", "--yes", "--safety-checks", "enabled", "--prefix", prefix};
  append(words, wanted);
  if (const Captured created = micromamba(words, cache); !created.exit.ok()) {
    throw SetupError(explain_bad_spec(specs, cache)
                         .value_or(fmt::format("{}: micromamba cannot install {}:\n{}", specs[0].where, shown,
                                               first_lines(created.err, 15))));
  }
  seal_environment(prefix, seal);
  replace_file(specs_file, shown + "\n");
  return prefix;
}

std::string package_of(const std::string& spec) {
  return spec.substr(0, spec.find_first_of("=<>!~ ["));
}

Strings conda_releases(const std::string& package, const fs::path& cache) {
  if (!Regex(R"(^\w[\w.-]*$)").found_in(package))
    throw InputError("--conda takes the name of a package, such as openmpi");
  Strings versions = available_versions(package, cache).value_or(Strings());
  std::erase_if(versions, [numeric = Regex(R"(^[\d.]+$)")](const std::string& version) {
    return !numeric.found_in(version);
  });
  if (versions.empty())
    throw InputError("--conda: conda-forge has no '" + package + "', or cannot be reached");
  std::ranges::sort(versions, is_older);
  versions.erase(std::unique(versions.begin(), versions.end()), versions.end());
  return versions;
}

Strings conda_libraries(const fs::path& prefix, const std::string& package) {
  Strings libraries;
  for (const std::string& file : files_matching(prefix / "conda-meta", package + "-[0-9]*.json")) {
    for (const std::string& name : nlohmann::json::parse(read_file(file)).value("files", Strings())) {
      if (name.find(".so") != std::string::npos) libraries.push_back(prefix / name);
    }
  }
  return libraries;
}

fs::path conda_environment(const std::vector<Word>& specs, const fs::path& cache) {
  // The compiler wrappers and launchers of conda-forge's MPIs split their own paths at white space.
  if (cache.string().find_first_of(" \t\n") != std::string::npos) {
    throw SetupError(
        fmt::format("{}: an MPI from conda-forge cannot work in the cache '{}', whose path has a space; set "
                    "GAMUT_CACHE to a folder without one",
                    specs[0].where, cache.string()));
  }
  return conda_packages(specs, cache);
}

fs::path conda_program(const Word& package, const fs::path& cache) {
  return conda_packages({package}, cache) / "bin" / package.text;
}

}  // namespace gamut
