#include "harness/stacks/toolkit.h"

#include "harness/stacks/conda.h"
#include "harness/stacks/cuda_headers.h"
#include "harness/support/errors.h"
#include "harness/support/regex.h"
#include "harness/support/seal.h"

namespace gamut {
namespace {

// Clang needs its own release's knowledge of CUDA's headers, and CUDA 13's are too new for it.
constexpr const char* kClangRelease = "19";
constexpr const char* kCudaRelease = "12.4";
constexpr const char* kCudaVersionMacro = "12040";

// Clang itself includes cuRAND's header, and the others stand for CUDA's runtime, compiler and C++ library.
const Strings kNeededHeaders{"cuda_runtime.h", "crt/host_runtime.h", "curand_mtgp32_kernel.h", "cub/cub.cuh"};

std::string problem_of_clang(const fs::path& clang) {
  if (!is_file(clang)) return "there is no such program";
  const auto release = Regex(R"(clang version (\d+))").capture(capture({{clang, "--version"}}).out);
  return release == kClangRelease ? "" : fmt::format("it is not Clang {}", kClangRelease);
}

std::string problem_of_headers(const fs::path& folder) {
  for (const std::string& name : kNeededHeaders) {
    if (!is_file(folder / name)) return "it has no " + name;
  }
  const auto version =
      Regex(R"(#define CUDART_VERSION +(\d+))").capture(read_file(folder / "cuda_runtime_api.h"));
  return version == kCudaVersionMacro ? ""
                                      : fmt::format("its headers are not those of CUDA {}", kCudaRelease);
}

fs::path from_conda(const Strings& specs, const fs::path& cache) {
  std::vector<Word> words;
  for (const std::string& spec : specs) words.push_back({spec, "toolkit"});
  return conda_packages(words, cache);
}

fs::path find_clang(const fs::path& cache) {
  const std::string release = kClangRelease;
  for (const std::string& name : {"clang++-" + release, std::string("clang++")}) {
    if (const auto found = find_program(name); found && problem_of_clang(*found).empty()) return *found;
  }
  return from_conda({"clang-" + release}, cache) / "bin" / ("clang-" + release);
}

fs::path find_headers(const fs::path& cache) {
  const std::string release = kCudaRelease;
  for (const fs::path root : {variable("CUDA_HOME"), "/usr/local/cuda-" + release, std::string("/usr")}) {
    if (!root.empty() && problem_of_headers(root / "include").empty()) return root / "include";
  }
  const fs::path prefix =
      from_conda({"cuda-version=" + release, "cuda-cudart-dev", "cuda-cccl", "libcurand-dev",
                  kCudaCompilerHeaders, "cuda-profiler-api", "cuda-nvtx-dev", "cuda-nvml-dev"},
                 cache);
  return prefix / "targets" / kCondaCudaTarget / "include";
}

// A build may be using the folder meanwhile, so each file is replaced in one step, and only if it differs.
void put_file(const fs::path& file, const std::string& text, fs::perms permissions = fs::perms::none) {
  if (is_file(file) && read_file(file) == text) return;
  fs::create_directories(file.parent_path());
  replace_file(file, text);
  fs::permissions(file, permissions, fs::perm_options::add);
}

void put_link(const fs::path& link, const fs::path& target) {
  if (fs::is_symlink(link) && fs::read_symlink(link) == target) return;
  fs::create_directories(link.parent_path());
  fs::remove(link);
  fs::create_symlink(target, link);
}

// The scripts find the rest of the toolkit by their own paths, so they are copied and not linked.
void put_own_files(const fs::path& from, const fs::path& toolkit) {
  constexpr auto kExecutable = fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(from)) {
    if (!entry.is_regular_file()) continue;
    const fs::path name = entry.path().lexically_relative(from);
    put_file(toolkit / name, read_file(entry), name.parent_path() == "bin" ? kExecutable : fs::perms::none);
  }
}

void put_libraries(const fs::path& softgpu, const fs::path& folder) {
  for (const char* name : {"libcuda.so.1", "libcudart.so.12", "libnvidia-ml.so.1", "libsoftgpu-executor.so"})
    put_link(folder / name, softgpu / name);
  put_link(folder / "libcuda.so", "libcuda.so.1");
  put_link(folder / "libcudart.so", "libcudart.so.12");
  put_link(folder / "libnvidia-ml.so", "libnvidia-ml.so.1");
  put_link(folder / "stubs", ".");
  // A build that asks for the static runtime gets the shared one, by way of this script for the linker.
  put_file(folder / "libcudart_static.a", "INPUT(libcudart.so)\n");
  put_file(folder / "libcudadevrt.a", "!<arch>\n");
}

// A program that includes one of these learns at once what it lacks.
void put_refusing_headers(const fs::path& toolkit) {
  const fs::path folder = toolkit / "softgpu" / "not-modelled";
  for (const std::string& line : split(read_file(toolkit / "softgpu" / "not-modelled.txt"), '\n')) {
    const Strings words = split(line, ' ');
    for (std::size_t i = 1; i < words.size() && !line.starts_with('#'); ++i)
      put_file(folder / words[i], fmt::format("#error \"softgpu does not model {}\"\n", words[0]));
  }
}

fs::path checked(const fs::path& path, const char* option, std::string (*problem_of)(const fs::path&)) {
  if (const std::string problem = problem_of(path); !problem.empty())
    throw InputError(fmt::format("{} {}: {}", option, path.string(), problem));
  return fs::absolute(path).lexically_normal();
}

}  // namespace

fs::path prepare_toolkit(ToolkitParts parts, const Installation& installation) {
  if (installation.softgpu.empty())
    throw SetupError("this Gamut was built without CUDA's headers, and has no softgpu");
  const fs::path cache = installation.cache();
  if (!parts.clang.empty())
    parts.clang = checked(find_program(parts.clang).value_or(parts.clang), "--clang", problem_of_clang);
  if (!parts.headers.empty()) parts.headers = checked(parts.headers, "--headers", problem_of_headers);
  if (parts.clang.empty()) parts.clang = find_clang(cache);
  if (parts.headers.empty()) parts.headers = find_headers(cache);

  // The name outlasts an upgrade of Gamut, because programs and build folders hold it.
  fs::path toolkit = cache / "toolkit" / Digest().add({installation.root, parts.clang, parts.headers}).hex();
  const FileLock lock(toolkit.string() + ".lock");
  put_own_files(installation.share / "toolkit", toolkit);
  put_link(toolkit / "libexec" / "clang++", parts.clang);
  put_link(toolkit / "include", parts.headers);
  put_libraries(installation.softgpu, toolkit / "lib64");
  put_refusing_headers(toolkit);
  // CMake takes no folder for a toolkit unless it has a place for NVIDIA's math library.
  fs::create_directories(toolkit / "nvvm" / "libdevice");
  return toolkit;
}

}  // namespace gamut
