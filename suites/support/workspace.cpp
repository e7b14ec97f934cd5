#include "suites/support/workspace.h"

#include <algorithm>

namespace gamut {

std::shared_ptr<Buffer> Workspace::lend(Memory memory, std::size_t size) {
  std::size_t capacity = 4_KiB;
  while (capacity < size) capacity *= 2;
  const auto idle =
      std::find_if(buffers_.begin(), buffers_.end(), [&](const std::shared_ptr<Buffer>& buffer) {
        return buffer.use_count() == 1 && buffer->memory() == memory && buffer->capacity() == capacity;
      });
  std::shared_ptr<Buffer> buffer =
      idle != buffers_.end() ? *idle : buffers_.emplace_back(std::make_shared<Buffer>(memory, capacity));
  buffer->frame(size);
  return buffer;
}

}  // namespace gamut
