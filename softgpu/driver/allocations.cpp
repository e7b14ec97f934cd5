#include "driver/allocations.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "softgpu/control.h"

namespace softgpu {
namespace {

// Past its end, a device allocation's backing holds its id for as long as it lives. That is how a peer
// tells a live handle from a stale one.
std::size_t stamp_offset(std::size_t size) {
  return round_up(size, sizeof(std::uint64_t));
}
std::size_t stamped_size(std::size_t size) {
  return round_up(stamp_offset(size) + sizeof(std::uint64_t), AddressSpace::kAlignment);
}

void write_stamp(const Allocation& allocation, std::uint64_t stamp) {
  std::memcpy(allocation.backing.bytes.get() + stamp_offset(allocation.size), &stamp, sizeof stamp);
}

std::uint64_t read_stamp(const Backing& backing, std::size_t size) {
  std::uint64_t stamp = 0;
  std::memcpy(&stamp, backing.bytes.get() + stamp_offset(size), sizeof stamp);
  return stamp;
}

}  // namespace

CUresult Allocations::allocate(Kind kind, std::size_t size, Address& start) {
  if (!is_device_only(kind)) {
    auto backing = map_host_memory(size);
    if (!backing) return CUDA_ERROR_OUT_OF_MEMORY;
    start = reinterpret_cast<Address>(backing->bytes.get());
    add(kind, start, size, *backing);
    return CUDA_SUCCESS;
  }
  const auto address = own_.take(size);
  if (!address) return CUDA_ERROR_OUT_OF_MEMORY;
  auto backing = file_.allocate(stamped_size(size));
  if (!backing) {
    own_.give_back(*address, size);
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  start = *address;
  const Allocation& allocation = add(kind, start, size, *backing);
  write_stamp(allocation, allocation.id);
  return CUDA_SUCCESS;
}

CUresult Allocations::register_host(Address start, std::size_t size) {
  if (is_device_address(start)) return CUDA_ERROR_INVALID_VALUE;
  const Allocation* overlap = containing(start);
  if (const auto next = by_start_.upper_bound(start);
      overlap == nullptr && next != by_start_.end() && next->first - start < size) {
    overlap = &next->second;
  }
  if (overlap != nullptr) {
    return overlap->kind == Kind::registered ? CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED
                                             : CUDA_ERROR_INVALID_VALUE;
  }
  add(Kind::registered, start, size, {});
  return CUDA_SUCCESS;
}

CUresult Allocations::open(const ExportedMemory& exported, Address& start) {
  if (exported.id == 0) return CUDA_ERROR_INVALID_VALUE;
  if (exported.place.process == getpid()) return CUDA_ERROR_INVALID_CONTEXT;
  const ImportKey key{exported.place.inode, exported.place.offset};
  if (const auto known = opened_.find(key); known != opened_.end()) {
    start = known->second;
    ++by_start_.at(start).times_opened;
    return CUDA_SUCCESS;
  }
  auto backing = map_peer_memory(exported.place, stamped_size(exported.size));
  if (!backing && errno != ENOENT) {
    return static_cast<CUresult>(
        softgpuUnmodelled("cuIpcOpenMemHandle without access to the owner's /proc/PID/fd"));
  }
  if (!backing || read_stamp(*backing, exported.size) != exported.id) return CUDA_ERROR_INVALID_HANDLE;
  const auto address = imports_.take(exported.size);
  if (!address) return CUDA_ERROR_MAP_FAILED;
  start = *address;
  add(Kind::imported, start, exported.size, *backing).times_opened = 1;
  opened_.emplace(key, start);
  return CUDA_SUCCESS;
}

void Allocations::release(const Allocation& allocation) {
  const Address start = allocation.start;
  if (allocation.kind == Kind::imported) {
    opened_.erase({allocation.backing.place.inode, allocation.backing.place.offset});
    imports_.give_back(start, allocation.size);
  } else if (is_device_only(allocation.kind)) {
    write_stamp(allocation, 0);
    own_.give_back(start, allocation.size);
  }
  by_start_.erase(start);
}

Allocation* Allocations::containing(Address address) {
  auto after = by_start_.upper_bound(address);
  if (after == by_start_.begin()) return nullptr;
  Allocation& allocation = std::prev(after)->second;
  return address - allocation.start < allocation.size ? &allocation : nullptr;
}

Allocation* Allocations::starting_at(Address address) {
  const auto found = by_start_.find(address);
  return found == by_start_.end() ? nullptr : &found->second;
}

std::optional<Access> Allocations::access(Address start, std::size_t size) {
  const Allocation* allocation = containing(start);
  if (allocation == nullptr || allocation->kind == Kind::registered) {
    if (start == 0 || is_device_address(start)) return std::nullopt;
    return Access{{std::shared_ptr<std::byte>(), reinterpret_cast<std::byte*>(start)}, std::nullopt};
  }
  const std::size_t offset = start - allocation->start;
  if (size > allocation->size - offset) return std::nullopt;
  const auto& bytes = allocation->backing.bytes;
  return Access{{bytes, bytes.get() + offset}, allocation->kind};
}

Allocation& Allocations::add(Kind kind, Address start, std::size_t size, Backing backing) {
  return by_start_[start] = Allocation{kind, start, size, ++last_id_, std::move(backing)};
}

}  // namespace softgpu
