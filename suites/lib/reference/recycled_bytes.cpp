#include "suites/lib/reference/recycled_bytes.h"

#include <algorithm>
#include <array>
#include <mutex>

namespace gamut {
namespace {

constexpr std::size_t kSmallestKept = std::size_t{16} << 10;
constexpr std::size_t kLargestKept = std::size_t{16} << 20;

// A block that is not in use keeps its size, so that taking it again need not clear it.
struct SpareBlocks {
  std::mutex mutex;
  std::array<Bytes, 12> blocks;
};

// The object is never destroyed, since a static object of a suite may give its bytes back later.
SpareBlocks& spare() {
  static auto* const all = new SpareBlocks;
  return *all;
}

bool is_worth_keeping(std::size_t size) {
  return size >= kSmallestKept && size <= kLargestKept;
}

}  // namespace

RecycledBytes::RecycledBytes(std::size_t size) {
  if (is_worth_keeping(size)) {
    const std::lock_guard lock(spare().mutex);
    Bytes* best = nullptr;
    for (Bytes& block : spare().blocks) {
      if (block.capacity() >= size && (best == nullptr || block.capacity() < best->capacity())) best = &block;
    }
    if (best != nullptr) bytes_.swap(*best);
  }
  bytes_.resize(size);
}

RecycledBytes::RecycledBytes(const RecycledBytes& other) : RecycledBytes(other.bytes_.size()) {
  std::copy(other.bytes_.begin(), other.bytes_.end(), bytes_.begin());
}

RecycledBytes::~RecycledBytes() {
  if (!is_worth_keeping(bytes_.capacity())) return;
  const std::lock_guard lock(spare().mutex);
  const auto is_smaller = [](const Bytes& one, const Bytes& other) {
    return one.capacity() < other.capacity();
  };
  Bytes& smallest = *std::min_element(spare().blocks.begin(), spare().blocks.end(), is_smaller);
  if (is_smaller(smallest, bytes_)) smallest.swap(bytes_);
}

}  // namespace gamut
