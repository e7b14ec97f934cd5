#pragma once

#include <cuda.h>

#include <map>

#include "driver/address_space.h"
#include "driver/backing.h"

namespace softgpu {

enum class Kind { device, pool, imported, managed, pinned, registered };

constexpr bool is_device_only(Kind kind) {
  return kind == Kind::device || kind == Kind::pool || kind == Kind::imported;
}

// What a CUipcMemHandle holds.
struct ExportedMemory {
  FilePlace place;
  std::uint64_t size = 0;
  std::uint64_t id = 0;
};

struct Allocation {
  Kind kind = Kind::device;
  Address start = 0;
  std::size_t size = 0;
  std::uint64_t id = 0;
  Backing backing;  // empty for registered memory, which is the caller's
  bool sync_memops = false;
  int times_opened = 0;  // imported memory only
};

// A range of addresses, as the driver's own code may touch it.
struct Access {
  std::shared_ptr<std::byte> bytes;
  std::optional<Kind> kind;  // none for pageable host memory
};

// Every range of addresses that the driver knows. The caller holds the driver's lock.
class Allocations {
 public:
  static constexpr std::size_t kDeviceBytes = std::size_t{16} << 30;

  CUresult allocate(Kind kind, std::size_t size, Address& start);
  CUresult register_host(Address start, std::size_t size);
  CUresult open(const ExportedMemory& exported, Address& start);
  void release(const Allocation& allocation);

  Allocation* containing(Address address);
  Allocation* starting_at(Address address);
  // Nothing if the range runs off its allocation, or is device memory that is not allocated.
  std::optional<Access> access(Address start, std::size_t size);

  bool is_device_address(Address address) const {
    return own_.contains(address) || imports_.contains(address);
  }
  std::size_t free_device_bytes() const { return own_.available(); }

 private:
  using ImportKey = std::pair<std::uint64_t, std::uint64_t>;  // inode and offset

  Allocation& add(Kind kind, Address start, std::size_t size, Backing backing);

  AddressSpace own_{kDeviceBytes};
  AddressSpace imports_{4 * kDeviceBytes};
  DeviceMemoryFile file_;
  std::map<Address, Allocation> by_start_;
  std::map<ImportKey, Address> opened_;
  std::uint64_t last_id_ = 0;
};

}  // namespace softgpu
