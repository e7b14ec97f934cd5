#include "kernels/memory.h"

namespace gamut {

std::string_view name(Memory memory) {
  constexpr std::array<std::string_view, kAllMemory.size()> kNames{"host", "pinned", "managed", "device",
                                                                   "async"};
  return kNames.at(static_cast<std::size_t>(memory));
}

}  // namespace gamut
