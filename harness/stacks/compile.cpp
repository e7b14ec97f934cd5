#include "harness/stacks/compile.h"

#include <future>
#include <mutex>
#include <set>

#include "harness/stacks/optional_library.h"
#include "harness/stacks/units.h"
#include "harness/support/errors.h"
#include "harness/support/parallel.h"
#include "harness/support/seal.h"
#include "harness/support/terminal.h"

namespace gamut {
namespace {

constexpr Seconds kCompileLimit{900};

struct Step {
  fs::path output;
  Strings arguments;
};

Strings files_in(const fs::path& folder, const std::string& extension) {
  return files_matching(folder, "*" + extension);
}

// Naming a system folder would put the system's MPI ahead of the stack's.
bool is_system_folder(const std::string& folder) {
  return Regex("^(/usr)?/(include|lib(64)?(/[^/]+-linux-gnu)?)$").found_in(folder);
}

Digest& add_files(Digest& digest, const fs::path& folder, const std::string& extension) {
  for (const std::string& file : files_in(folder, extension)) digest.add(file).add(read_file(file));
  return digest;
}

Strings stamps_of(Strings files) {
  for (std::string& file : files) file = file_stamp(file);
  return files;
}

// Releases whose mpi.h differ in nothing else have one ABI, and share object files.
const Regex& release_macros() {
  static const Regex macros(
      R"((#define )?\b(OMPI_(MAJOR|MINOR|RELEASE)_VERSION|MPICH_(NUM)?VERSION|OPAL_BUILD_PLATFORM_\w+|)"
      R"((OMPI_FORTRAN|MPI_F)_STATUS_SIZE)\b.*\n)");
  return macros;
}

bool names_release(Strings files) {
  append(files, files_in(fs::path(files.at(0)).parent_path(), ".h"));
  return std::ranges::any_of(
      files, [](const std::string& file) { return release_macros().found_in(read_file(file)); });
}

fs::path log_of(const fs::path& output) {
  return output.string() + ".log";
}

fs::path seal_of(const fs::path& output) {
  return output.string() + ".seal";
}

// This file holds the path of the MPI library that a suite was linked with.
fs::path libmpi_note_of(const fs::path& output) {
  return output.string() + ".libmpi";
}

// Returns the folder that all stacks with the same ABI, compiler and flags share.
fs::path folder_of_objects(const Stack& stack, const Strings& flags, const Installation& installation) {
  Digest shared;
  shared.add(release_macros().replaced_in(stack.interface, "")).add(flags);
  for (const char* folder : {"kernels", "softgpu", "suites/support"})
    add_files(shared, installation.share / folder, ".h");
  const fs::path libraries = installation.share / "suites" / "lib";
  for (const std::string& name : names_in(libraries)) add_files(shared, libraries / name, ".h");
  return installation.cache() / "objects" / shared.hex();
}

class Builder {
 public:
  Builder(const Stack& stack, const StackSpec& spec, const Installation& installation, unsigned parallel_jobs)
      : stack_(stack),
        spec_(spec),
        installation_(installation),
        parallel_jobs_(parallel_jobs),
        sources_(installation.share / "suites"),
        objects_(folder_of_objects(stack, compile_flags(), installation)),
        lock_(objects_ / "lock"),
        main_(source_folder(sources_ / "lib" / "mpi")) {}

  void compile(const Strings& suites, const DataFiles& data) const {
    std::vector<SourceFolder> missing;
    std::set<fs::path> intact;
    for (const std::string& suite : suites) {
      SourceFolder source = source_folder(sources_ / suite);
      source.keeps_namespace = needs_library(suite, data);
      const fs::path object = object_with(source);
      // Several suites share an object, which takes long to check.
      if (intact.contains(object) || is_intact(seal_of(object))) {
        intact.insert(object);
      } else {
        missing.push_back(source);
      }
    }
    try {
      compile(units_of(missing, main_, parallel_jobs_));
    } catch (const SetupError&) {
      // Alone, a suite keeps its namespace, and an error names the suite that it is in.
      std::vector<Unit> alone;
      alone.reserve(missing.size());
      for (const SourceFolder& suite : missing) alone.push_back({suite});
      compile(alone);
    }
  }

  // The suites must have been compiled. Several threads may link at once, each its own suites.
  std::map<std::string, BuiltSuite> link(const Strings& suites, const LibraryBuild& build = {}) const {
    std::vector<Step> links;
    for (const std::string& suite : suites) {
      const SourceFolder source = source_folder(sources_ / suite);
      Strings inputs{compile_step(main_).output, object_with(source), flag_that_selects(source)};
      if (!build.compile_flags.empty()) {
        const Step for_library =
            compile_step(source_folder(sources_ / suite / build.facts.name, build), build);
        run("compiling", {for_library});
        inputs.push_back(for_library.output);
      }
      links.push_back(link_step(suite, inputs, build));
    }
    run("linking", links);

    std::map<std::string, BuiltSuite> built;
    for (std::size_t i = 0; i < suites.size(); ++i)
      built[suites[i]] = {links[i].output, linked_libmpi(links[i].output)};
    return built;
  }

 private:
  Strings compile_flags() const {
    Strings flags{
        "-std=c++17",
        "-O0",  // The suites spend their time in libraries.
        "-fPIC",      "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX", "-I" + installation_.share.string()};
    for (const std::string& folder : installation_.include_dirs) {
      if (!is_system_folder(folder)) append(flags, {"-isystem", folder});
    }
    append(flags, stack_.compile_flags);
    append(flags, spec_.cxxflags);
    return flags;
  }

  Strings link_flags(const LibraryBuild& build) const {
    Strings flags = spec_.ldflags;
    Strings folders;
    if (!stack_.prefix.empty()) folders = {stack_.prefix / "lib", stack_.prefix / "lib64"};
    Strings libraries = build.link_words;
    append(libraries, installation_.libraries);
    for (const std::string& library : libraries) {
      flags.push_back(library);
      // CUDA's stubs serve only for linking.
      if (Regex(R"(^/.*\.so[.\d]*$)").found_in(library) &&
          fs::path(library).parent_path().filename() != "stubs")
        folders.push_back(fs::path(library).parent_path());
    }
    // The stack's own libstdc++ comes first, so only what it lacks is taken from the archive.
    if (!installation_.cxx_runtime.empty()) append(flags, {"-lstdc++", installation_.cxx_runtime});
    // An optional library finds its own dependencies by itself, and not in the stack's folders.
    if (!build.link_words.empty()) flags.emplace_back("-Wl,--allow-shlib-undefined");
    for (const std::string& folder : folders) {
      if (fs::is_directory(folder) && !is_system_folder(folder))
        append(flags, {"-L" + folder, "-Xlinker", "-rpath", "-Xlinker", folder});
    }
    append(flags, stack_.link_flags);
    // An MPI may link a driver that this machine lacks. This folder is not searched at run time.
    if (!installation_.softgpu.empty())
      append(flags, {"-Xlinker", "-rpath-link", "-Xlinker", installation_.softgpu});
    append(flags, {"-pthread", "-ldl", "-Wl,--enable-new-dtags", "-Wl,--trace-symbol=PMPI_Comm_rank"});
    return flags;
  }

  SourceFolder source_folder(const fs::path& folder, const LibraryBuild& build = {}) const {
    const Strings files = files_in(folder, ".cpp");
    Digest own;
    add_files(add_files(own, folder, ".cpp"), folder, ".h");
    if (names_release(files)) own.add(stack_.interface);
    if (!build.compile_flags.empty())
      add_files(own.add(build.compile_flags).add(stamps_of(build.inputs)), folder.parent_path(), ".h");
    return {folder, files, own.hex()};
  }

  // This file holds the name of the object that a suite has been compiled into.
  fs::path object_note_of(const SourceFolder& suite) const {
    return objects_ / fmt::format("{}-{}.unit", suite.folder.filename().string(), suite.digest);
  }

  fs::path object_with(const SourceFolder& suite) const {
    return objects_ / (fs::exists(object_note_of(suite)) ? read_file(object_note_of(suite)) : "none.o");
  }

  void compile(const std::vector<Unit>& units) const {
    std::vector<Step> steps;
    for (const Unit& unit : units) {
      const std::string text = source_of(unit, installation_.share);
      const std::string name = unit.size() == 1 ? unit.front().folder.filename() : "suites";
      const Step& step = steps.emplace_back(compile_step(name + "-" + Digest().add(text).hex(), text, {}));
      for (const SourceFolder& suite : unit)
        replace_file(object_note_of(suite), step.output.filename().string());
    }
    steps.push_back(compile_step(main_));
    run("compiling", steps);
  }

  Step compile_step(const SourceFolder& source, const LibraryBuild& build = {}) const {
    return compile_step(source.folder.filename().string() + "-" + source.digest,
                        source_of(source, installation_.share), build);
  }

  Step compile_step(const std::string& name, const std::string& text, const LibraryBuild& build) const {
    const fs::path source = objects_ / (name + ".cpp");
    if (!fs::exists(source) || read_file(source) != text) replace_file(source, text);
    Step step{fs::path(source).replace_extension(".o"), compile_flags()};
    append(step.arguments, build.compile_flags);
    append(step.arguments, {"-c", source});
    return step;
  }

  Step link_step(const std::string& suite, Strings arguments, const LibraryBuild& build) const {
    append(arguments, link_flags(build));
    Digest digest;
    digest.add(arguments)
        .add(file_stamp(stack_.mpicxx))
        .add(fs::canonical(stack_.mpicxx).string())
        .add(assignments(stack_.environment));
    digest.add(stamps_of(installation_.libraries)).add(stamps_of(build.inputs));
    const fs::path folder = installation_.cache() / "suites" / digest.hex();
    fs::create_directories(folder);
    return {folder / suite, arguments};
  }

  static std::string linked_libmpi(const fs::path& binary) {
    const std::string library = read_file(libmpi_note_of(binary));
    return library.empty() ? "" : fs::weakly_canonical(library).string();
  }

  static std::string libmpi_named_in(const std::string& linker_output) {
    const Regex definition(R"((?m)(?:^|: )(/[^:\n]*\.so[^:\n]*): (?:shared )?definition of PMPI_Comm_rank)");
    return definition.capture(linker_output).value_or("");
  }

  // The output gets its name only once it is whole.
  void run(const Step& step) const {
    const fs::path draft = step.output.string() + ".part";
    Strings words{stack_.mpicxx, "-o", draft};
    append(words, step.arguments);
    const Command command{words, stack_.compile_environment};
    const Captured result = capture(command, kCompileLimit);
    const Secrets secrets = Secrets(command).add(spec_.environment);
    replace_file(log_of(step.output), secrets.hidden_in(result.out + result.err));
    if (!result.exit.ok()) {
      Strings lines = split(result.err, '\n');
      std::erase_if(lines, [](const std::string& line) { return line.ends_with(" PMPI_Comm_rank"); });
      throw SetupError(fmt::format("{}: {} cannot build {} (see {}):\n{}", spec_.where,
                                   stack_.mpicxx.string(), step.output.filename().string(),
                                   log_of(step.output).string(), first_lines(join(lines, "\n"), 8)));
    }
    fs::rename(draft, step.output);
    replace_file(libmpi_note_of(step.output), libmpi_named_in(result.out + result.err));
    write_seal(seal_of(step.output), {step.output, libmpi_note_of(step.output)}, SealBy::contents);
  }

  void announce_once(const char* activity) const {
    const std::lock_guard one_thread_at_a_time(mutex_);
    if (announced_.insert(activity).second)
      announce(fmt::format("{} the suites for {}", activity, spec_.name));
  }

  void run(const char* activity, std::vector<Step> steps) const {
    std::erase_if(steps, [](const Step& step) { return is_intact(seal_of(step.output)); });
    if (steps.empty()) return;
    announce_once(activity);
    in_parallel(steps.size(), parallel_jobs_, [&](std::size_t index) { run(steps[index]); });
  }

  const Stack& stack_;
  const StackSpec& spec_;
  const Installation& installation_;
  unsigned parallel_jobs_;
  fs::path sources_;
  fs::path objects_;
  FileLock lock_;
  SourceFolder main_;
  mutable std::mutex mutex_;
  mutable std::set<std::string> announced_;
};

// If the suite cannot be built with its optional library, its other cases still run.
BuiltSuite build_with(LibraryBuild build, const std::string& suite, const LibrarySearch& search,
                      const Builder& builder) {
  BuiltSuite built;
  try {
    if (build.facts.is_usable()) {
      built = builder.link({suite}, build).at(suite);
      search.check_loads(built.binary);
    }
  } catch (const SetupError& error) {
    build.facts.problem = printable(error.what());
  }
  if (!build.facts.problem.empty()) announce(build.facts.cases + " is blocked: " + build.facts.problem);
  if (!build.facts.is_usable()) built = builder.link({suite}).at(suite);
  built.library = build.facts;
  return built;
}

std::map<std::string, BuiltSuite> find_prebuilt(const Strings& suites, const Word& folder,
                                                const Stack& stack) {
  const fs::path libmpi = stack.prefix / trimmed(read_file(fs::path(folder.text) / kLibmpiFile));
  std::map<std::string, BuiltSuite> found;
  for (const std::string& suite : suites) {
    found[suite] = {fs::path(folder.text) / suite, fs::is_regular_file(libmpi) ? fs::canonical(libmpi) : ""};
    if (!fs::exists(found[suite].binary))
      throw SetupError(fmt::format("{}: the suite '{}' is not in {}", folder.where, suite, folder.text));
  }
  return found;
}

}  // namespace

std::map<std::string, BuiltSuite> build_suites(Strings suites, const Stack& stack, const StackSpec& spec,
                                               const DataFiles& data, const Installation& installation,
                                               unsigned parallel_jobs) {
  const auto is_own = [&](const std::string& suite) { return spec.own_suites.contains(suite); };
  if (std::erase_if(suites, is_own) != 0) {
    std::map<std::string, BuiltSuite> built =
        build_suites(suites, stack, spec, data, installation, parallel_jobs);
    for (const auto& [suite, program] : spec.own_suites) built[suite].binary = program;
    return built;
  }
  suites.emplace_back(kProbeSuite);
  if (spec.prebuilt) return find_prebuilt(suites, *spec.prebuilt, stack);
  if (installation.libraries.empty())
    throw SetupError(spec.where +
                     ": this bundle has suites only for its own stack; `gamut bundle --sdk` makes one that "
                     "can build them");
  const Builder builder(stack, spec, installation, parallel_jobs);
  builder.compile(suites, data);
  const LibrarySearch search{stack, spec, data, installation,
                             builder.link({kProbeSuite}).at(kProbeSuite).libmpi};
  // An optional library's code compiles while the other suites link.
  const std::launch when = parallel_jobs > 1 ? std::launch::async : std::launch::deferred;
  std::map<std::string, std::future<BuiltSuite>> with_libraries;
  Strings plain;
  for (const std::string& suite : suites) {
    const auto build = [&] { return build_with(library_for(suite, search), suite, search, builder); };
    if (needs_library(suite, data)) {
      with_libraries[suite] = std::async(when, build);
    } else {
      plain.push_back(suite);
    }
  }
  std::map<std::string, BuiltSuite> built = builder.link(plain);
  for (auto& [suite, result] : with_libraries) built[suite] = result.get();
  return built;
}

}  // namespace gamut
