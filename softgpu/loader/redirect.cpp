// An auditing library for the dynamic linker (LD_AUDIT) that sends each search for one of NVIDIA's libraries
// to softgpu's. LD_LIBRARY_PATH would lose to conda's RPATH. LD_PRELOAD would put softgpu's functions ahead
// of an MPI's own hooks on them, and so break an MPI that works.
#include <dlfcn.h>
#include <link.h>

#include <climits>
#include <cstdio>
#include <cstring>

namespace {

constexpr const char* kRuntimes[] = {"libcudart.so.11.0", "libcudart.so.12", "libcudart.so.13"};

// The linker holds its lock during each call.
const char* runtime_in_use = kRuntimes[2];
char path[PATH_MAX];

bool same(const char* one, const char* other) {
  return std::strcmp(one, other) == 0;
}

const char* replacement(const char* name) {
  if (same(name, "libcuda.so.1") || same(name, "libcuda.so")) return "libcuda.so.1";
  if (same(name, "libnvidia-ml.so.1") || same(name, "libnvidia-ml.so")) return "libnvidia-ml.so.1";
  for (const char* runtime : kRuntimes) {
    if (same(name, runtime)) return runtime_in_use = runtime;
  }
  return same(name, "libcudart.so") ? runtime_in_use : nullptr;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

unsigned la_version(unsigned version) {
  return version < LAV_CURRENT ? version : LAV_CURRENT;
}

char* la_objsearch(const char* name, uintptr_t* /*cookie*/, unsigned flag) {
  const char* library = flag == LA_SER_ORIG ? replacement(name) : nullptr;
  Dl_info self{};
  const char* slash =
      library != nullptr && dladdr(path, &self) != 0 ? std::strrchr(self.dli_fname, '/') : nullptr;
  if (slash == nullptr) return const_cast<char*>(name);
  std::snprintf(path, sizeof path, "%.*s/%s", static_cast<int>(slash - self.dli_fname), self.dli_fname,
                library);
  return path;
}
}
#pragma GCC visibility pop
