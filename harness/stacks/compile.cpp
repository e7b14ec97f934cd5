#include "harness/stacks/compile.h"

#include <fmt/format.h>

#include <atomic>
#include <future>

#include "harness/support/progress.h"

namespace gamut {
namespace {

constexpr Seconds kCompileLimit{900};

// One run of the wrapper.
struct Step {
  fs::path output;
  Strings arguments;
};

Strings files_in(const fs::path& folder, std::string_view extension) {
  Strings files;
  for (const std::string& name : names_in(folder)) {
    if (name.ends_with(extension)) files.push_back(folder / name);
  }
  return files;
}

// Naming one of these would put the system's MPI ahead of the stack's.
bool is_system_folder(const std::string& folder) {
  return Regex("^(/usr)?/(include|lib(64)?(/[^/]+-linux-gnu)?)$").found_in(folder);
}

Digest& add_files(Digest& digest, const fs::path& folder, std::string_view extension) {
  for (const std::string& file : files_in(folder, extension)) digest.add(file).add(read_file(file));
  return digest;
}

fs::path log_of(const fs::path& output) {
  return output.string() + ".log";
}

class Builder {
 public:
  Builder(const Stack& stack, const StackSpec& spec, const Installation& installation)
      : stack_(stack), spec_(spec), installation_(installation), sources_(installation.share / "suites") {
    Digest shared;
    shared.add(stack.interface).add(compile_flags());
    for (const char* folder : {"kernels", "softgpu", "suites/support", "suites/support/model"})
      add_files(shared, installation.share / folder, ".h");
    objects_ = installation.cache() / "objects" / shared.hex();
  }

  std::map<std::string, BuiltSuite> build(const Strings& suites, unsigned parallel_jobs) const {
    const FileLock lock(objects_ / "lock");
    std::vector<Step> compiles;
    for (const fs::path source : files_in(sources_ / "support", ".cpp")) {
      if (source.filename().string().starts_with("mpi_")) compiles.push_back(compile_step(source));
    }
    const std::vector<Step> common = compiles;
    std::vector<Step> links;
    for (const std::string& suite : suites) {
      std::vector<Step> parts = common;
      for (const std::string& source : files_in(sources_ / suite, ".cpp"))
        parts.push_back(compiles.emplace_back(compile_step(source)));
      links.push_back(link_step(suite, parts));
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
        "-O0",  // the work is in the libraries
        "-fPIC",      "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX", "-I" + installation_.share.string()};
    for (const std::string& folder : installation_.include_dirs) {
      if (!is_system_folder(folder)) append(flags, {"-isystem", folder});
    }
    append(flags, stack_.compile_flags);
    append(flags, spec_.cxxflags);
    return flags;
  }

  Strings link_flags() const {
    Strings flags = spec_.ldflags;
    Strings folders;
    if (!stack_.prefix.empty()) folders = {stack_.prefix / "lib", stack_.prefix / "lib64"};
    for (const std::string& library : installation_.libraries) {
      flags.push_back(library);
      if (!library.ends_with(".a")) folders.push_back(fs::path(library).parent_path());
    }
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

  Step compile_step(const fs::path& source) const {
    Digest own;
    add_files(own.add(source.string()).add(read_file(source)), source.parent_path(), ".h");
    Step step{objects_ / fmt::format("{}-{}.o", source.stem().string(), own.hex()), compile_flags()};
    append(step.arguments, {"-c", source});
    return step;
  }

  Step link_step(const std::string& suite, const std::vector<Step>& parts) const {
    Strings arguments;
    for (const Step& part : parts) arguments.push_back(part.output);
    append(arguments, link_flags());
    Digest digest;
    digest.add(arguments)
        .add(file_stamp(stack_.mpicxx))
        .add(fs::canonical(stack_.mpicxx).string())
        .add(assignments(stack_.environment));
    for (const std::string& library : installation_.libraries) digest.add(file_stamp(library));
    const fs::path folder = installation_.cache() / "suites" / digest.hex();
    fs::create_directories(folder);
    return {folder / suite, arguments};
  }

  static std::string linked_libmpi(const fs::path& binary) {
    const auto library =
        Regex(R"((?m)(?:^|: )(/[^:\n]*\.so[^:\n]*): (?:shared )?definition of PMPI_Comm_rank)")
            .capture(read_file(log_of(binary)));
    return library ? fs::weakly_canonical(*library).string() : "";
  }

  // The output gets its name only once it is whole.
  void run(const Step& step) const {
    const fs::path draft = step.output.string() + ".part";
    Strings words{stack_.mpicxx, "-o", draft};
    append(words, step.arguments);
    const Captured result = capture({words, stack_.compile_environment}, kCompileLimit);
    replace_file(log_of(step.output), result.out + result.err);
    if (!result.exit.ok()) {
      Strings lines = split(result.err, '\n');
      std::erase_if(lines,
                    [](const std::string& line) { return line.ends_with(" PMPI_Comm_rank"); });  // asked for
      throw SetupError(fmt::format("{}: {} cannot build {} (see {}):\n{}", spec_.where,
                                   stack_.mpicxx.string(), step.output.filename().string(),
                                   log_of(step.output).string(), first_lines(join(lines, "\n"), 8)));
    }
    fs::rename(draft, step.output);
  }

  void run(const char* activity, std::vector<Step> steps, unsigned parallel_jobs) const {
    std::erase_if(steps, [](const Step& step) { return fs::exists(step.output); });
    if (steps.empty()) return;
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
  fs::path sources_;
  fs::path objects_;  // shared by all stacks with the same mpi.h, compiler and flags
};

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
                                               const Installation& installation, unsigned parallel_jobs) {
  suites.emplace_back("probe");
  if (spec.prebuilt) return find_prebuilt(suites, *spec.prebuilt, stack);
  if (installation.libraries.empty())
    throw SetupError(spec.where +
                     ": this bundle has suites only for its own stack; `gamut bundle --sdk` makes one that "
                     "can build them");
  return Builder(stack, spec, installation).build(suites, parallel_jobs);
}

}  // namespace gamut
