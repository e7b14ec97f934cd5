#include "suites/generated/buffers.h"

namespace gamut {

void EarlyMemory::allocate(const Device& device) {
  for (const Memory memory : kAllMemory) {
    const bool is_there = device.kind != DeviceKind::none && device.lacks.count(memory) == 0;
    if (memory == Memory::host || is_there) blocks_[memory].buffer = std::make_shared<Buffer>(memory, 8_MiB);
  }
}

std::shared_ptr<std::uint8_t> EarlyMemory::lend(Memory memory, std::size_t size) {
  constexpr std::size_t kAlignment = 256;
  const auto found = blocks_.find(memory);
  if (found == blocks_.end()) return nullptr;
  Block& block = found->second;
  if (block.buffer.use_count() == 1) block.used = 0;
  if (block.used + size > block.buffer->capacity()) return nullptr;
  std::uint8_t* start = static_cast<std::uint8_t*>(block.buffer->allocation()) + block.used;
  block.used += (size + kAlignment - 1) / kAlignment * kAlignment;
  return {block.buffer, start};
}

std::shared_ptr<std::uint8_t> buffer_for(Case& c, EarlyMemory& early, program::Life life, Memory memory,
                                         std::size_t size) {
  if (life == program::Life::early) {
    if (auto lent = early.lend(memory, size)) return lent;
  }
  const std::shared_ptr<Buffer> buffer =
      life == program::Life::fresh ? std::make_shared<Buffer>(memory, size) : c.borrow(memory, size);
  return {buffer, static_cast<std::uint8_t*>(buffer->allocation())};
}

}  // namespace gamut
