#include "harness/stacks/compile.h"

#include <atomic>
#include <future>
#include <set>

#include "harness/stacks/optional_library.h"
#include "harness/support/errors.h"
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
  append(files, files_in(fs::path(files.front()).parent_path(), ".h"));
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

class Builder {
 public:
  Builder(const Stack& stack, const StackSpec& spec, const Installation& installation)
      : stack_(stack), spec_(spec), installation_(installation), sources_(installation.share / "suites") {
    Digest shared;
    shared.add(release_macros().replaced_in(stack.interface, "")).add(compile_flags());
    for (const char* folder : {"kernels", "softgpu", "suites/support"})
      add_files(shared, installation.share / folder, ".h");
    for (const std::string& name : names_in(sources_ / "lib"))
      add_files(shared, sources_ / "lib" / name, ".h");
    objects_ = installation.cache() / "objects" / shared.hex();
  }

  std::map<std::string, BuiltSuite> build(const Strings& suites, const LibraryBuild& build,
                                          unsigned parallel_jobs) const {
    const FileLock lock(objects_ / "lock");
    std::vector<Step> compiles{compile_step(files_in(sources_ / "lib" / "mpi", ".cpp"))};
    std::vector<Step> links;
    for (const std::string& suite : suites) {
      std::vector<Step> objects{compiles.front(), compile_step(files_in(sources_ / suite, ".cpp"))};
      if (!build.compile_flags.empty())
        objects.push_back(compile_step(files_in(sources_ / suite / build.facts.name, ".cpp"), build));
      compiles.insert(compiles.end(), objects.begin() + 1, objects.end());
      links.push_back(link_step(suite, objects, build));
    }
    run("compiling", compiles, parallel_jobs);
    run("linking", links, parallel_jobs);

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

  // The files of a folder are compiled as one, since most of a small file's time goes to its headers.
  Step compile_step(const Strings& files, const LibraryBuild& build = {}) const {
    const fs::path folder = fs::path(files.at(0)).parent_path();
    Digest own;
    std::string includes;
    for (const std::string& file : files) {
      own.add(file).add(read_file(file));
      includes +=
          fmt::format("#include <{}>\n", fs::path(file).lexically_relative(installation_.share).string());
    }
    add_files(own, folder, ".h");
    if (names_release(files)) own.add(stack_.interface);
    if (!build.compile_flags.empty())
      add_files(own.add(build.compile_flags).add(stamps_of(build.inputs)), folder.parent_path(), ".h");
    const fs::path source = objects_ / fmt::format("{}-{}.cpp", folder.filename().string(), own.hex());
    if (!fs::exists(source) || read_file(source) != includes) replace_file(source, includes);
    Step step{fs::path(source).replace_extension(".o"), compile_flags()};
    append(step.arguments, build.compile_flags);
    append(step.arguments, {"-c", source});
    return step;
  }

  Step link_step(const std::string& suite, const std::vector<Step>& objects,
                 const LibraryBuild& build) const {
    Strings arguments;
    for (const Step& object : objects) arguments.push_back(object.output);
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

  void run(const char* activity, std::vector<Step> steps, unsigned parallel_jobs) const {
    std::erase_if(steps, [](const Step& step) { return is_intact(seal_of(step.output)); });
    if (steps.empty()) return;
    if (announced_.insert(activity).second)
      announce(fmt::format("{} the suites for {}", activity, spec_.name));
    std::atomic<std::size_t> next = 0;
    std::vector<std::future<void>> threads;
    while (threads.size() < std::min<std::size_t>(parallel_jobs, steps.size())) {
      threads.push_back(std::async(std::launch::async, [&] {
        for (std::size_t i = next++; i < steps.size(); i = next++) run(steps[i]);
      }));
    }
    for (std::future<void>& thread : threads) thread.get();
  }

  const Stack& stack_;
  const StackSpec& spec_;
  const Installation& installation_;
  mutable std::set<std::string> announced_;
  fs::path sources_;
  fs::path objects_;  // All stacks with the same ABI, compiler and flags share this folder.
};

// If the suite cannot be built with its optional library, its other cases still run.
BuiltSuite build_with(LibraryBuild build, const std::string& suite, const LibrarySearch& search,
                      const Builder& builder, unsigned parallel_jobs) {
  BuiltSuite built;
  try {
    if (build.facts.is_usable()) {
      built = builder.build({suite}, build, parallel_jobs).at(suite);
      search.check_loads(built.binary);
    }
  } catch (const SetupError& error) {
    build.facts.problem = printable(error.what());
  }
  if (!build.facts.problem.empty()) announce(build.facts.cases + " is blocked: " + build.facts.problem);
  if (!build.facts.is_usable()) built = builder.build({suite}, {}, parallel_jobs).at(suite);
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
  const Builder builder(stack, spec, installation);
  Strings plain = suites;
  std::erase_if(plain, [&](const std::string& suite) { return needs_library(suite, data); });
  std::map<std::string, BuiltSuite> built = builder.build(plain, {}, parallel_jobs);
  const LibrarySearch search{stack, spec, data, installation, built.at(kProbeSuite).libmpi};
  for (const std::string& suite : suites) {
    if (needs_library(suite, data))
      built[suite] = build_with(library_for(suite, search), suite, search, builder, parallel_jobs);
  }
  return built;
}

}  // namespace gamut
