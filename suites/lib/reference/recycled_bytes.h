#pragma once

#include <cstdint>
#include <vector>

namespace gamut {

using Bytes = std::vector<std::uint8_t>;

// Host memory for the checks of a case, which the MPI never sees. The C library returns large blocks to the
// kernel at once, and faulting them in again would take longer than the checks. So they are kept for reuse.
class RecycledBytes {
 public:
  // The bytes may hold anything.
  explicit RecycledBytes(std::size_t size);
  RecycledBytes(const RecycledBytes& other);
  RecycledBytes(RecycledBytes&& other) noexcept = default;
  RecycledBytes& operator=(RecycledBytes other) noexcept {
    bytes_.swap(other.bytes_);
    return *this;
  }
  ~RecycledBytes();

  Bytes& get() { return bytes_; }
  const Bytes& get() const { return bytes_; }

 private:
  Bytes bytes_;
};

}  // namespace gamut
