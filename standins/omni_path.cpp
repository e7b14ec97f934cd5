// This preloaded library emulates an Omni-Path card, by answering the three look-ups with which Open MPI and
// PSM2 find one. PSM2 then starts on its shared-memory device, which never touches the card.
#include <dlfcn.h>
#include <glob.h>
#include <sys/stat.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

template <typename Function>
Function* next(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

const char* device_in_place_of(const char* path) {
  return std::string_view(path) == "/dev/hfi1_0" || std::string_view(path) == "/dev/hfi1_[0-9]" ? "/dev/null"
                                                                                                : path;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved ones.
extern "C" int glob(const char* pattern, int flags, int (*on_error)(const char*, int),
                    glob_t* found) noexcept {
  std::array<char, 4096> state{};
  const char* card = std::getenv("HFI_SYSFS_PATH");
  if (card != nullptr && std::string_view(pattern) == "/sys/class/infiniband/hfi1_*/ports/*/state") {
    std::snprintf(state.data(), state.size(), "%s/state", card);
    pattern = state.data();
  }
  return next<decltype(glob)>("glob")(device_in_place_of(pattern), flags, on_error, found);
}

extern "C" int stat(const char* path, struct stat* facts) noexcept {
  return next<int(const char*, struct stat*)>("stat")(device_in_place_of(path), facts);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
