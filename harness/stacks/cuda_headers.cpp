#include "harness/stacks/cuda_headers.h"

#include "harness/stacks/conda.h"
#include "harness/support/process.h"

namespace gamut {
namespace {

bool has_cuda_headers(const fs::path& root) {
  return !root.empty() && is_file(root / "include/cuda_runtime_api.h") &&
         is_file(root / "include/crt/host_defines.h");
}

fs::path cuda_root(const Installation& installation) {
  std::vector<fs::path> roots{variable("CUDA_HOME")};
  if (const auto nvcc = find_program("nvcc"))
    roots.push_back(fs::canonical(*nvcc).parent_path().parent_path());
  for (const fs::path library : installation.libraries) roots.push_back(library.parent_path().parent_path());
  roots.insert(roots.end(), {"/usr/local/cuda", "/usr"});
  if (const auto root = std::ranges::find_if(roots, has_cuda_headers); root != roots.end()) return *root;
  const std::vector<Word> specs{
      {"cuda-version=12.4", "CUDA"}, {"cuda-cudart-dev", "CUDA"}, {kCudaCompilerHeaders, "CUDA"}};
  return conda_packages(specs, installation.cache()) / "targets" / kCondaCudaTarget;
}

}  // namespace

Strings flags_for_cuda(const Installation& installation) {
  const fs::path root = cuda_root(installation);
  Strings flags;
  // Naming a system folder would put the system's MPI ahead of the stack's.
  if (root != "/usr") {
    const fs::path libraries = root / (is_folder(root / "lib64") ? "lib64" : "lib");
    flags = {"-idirafter", root / "include", "-L" + libraries.string(), "-Xlinker", "-rpath",
             "-Xlinker",   libraries};
  }
  // This folder only stands in for the driver while linking.
  if (!installation.softgpu.empty()) flags.push_back("-L" + installation.softgpu.string());
  return flags;
}

}  // namespace gamut
