#include "kernels/memory.h"

namespace gamut {

std::string_view name(Memory memory) {
  constexpr std::array kNames{"host", "pinned", "managed", "device", "async", "pool", "vmm", "hostvmm"};
  return kNames.at(static_cast<std::size_t>(memory));
}

}  // namespace gamut
