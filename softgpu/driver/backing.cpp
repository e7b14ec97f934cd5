#include "driver/backing.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <string>

#include "driver/address_space.h"

namespace softgpu {
namespace {

// Small allocations share a block, because a process gets only about 65,000 mappings.
constexpr std::size_t kBlockSize = std::size_t{2} << 20;

std::size_t page_size() {
  return static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

std::byte* map(std::size_t size, int flags, int descriptor, std::uint64_t offset) {
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, descriptor, static_cast<off_t>(offset));
  return start == MAP_FAILED ? nullptr : static_cast<std::byte*>(start);
}

std::shared_ptr<std::byte> own_mapping(std::byte* start, std::size_t size) {
  return {start, [size](std::byte* mapping) { munmap(mapping, size); }};
}

Backing advanced(const Backing& backing, std::size_t offset) {
  Backing part{{backing.bytes, backing.bytes.get() + offset}, backing.place};
  part.place.offset += offset;
  return part;
}

}  // namespace

DeviceMemoryFile::DeviceMemoryFile() {
  end_.process = getpid();
  end_.descriptor = memfd_create("softgpu", MFD_CLOEXEC);
  struct stat status {};
  if (fstat(end_.descriptor, &status) == 0) end_.inode = status.st_ino;
}

DeviceMemoryFile::~DeviceMemoryFile() {
  close(end_.descriptor);
}

std::optional<Backing> DeviceMemoryFile::allocate(std::size_t size) {
  if (size > kBlockSize / 2) return map_block(round_up(size, page_size()));
  if (size > shared_block_left_) {
    auto block = map_block(kBlockSize);
    if (!block) return std::nullopt;
    shared_block_ = *block;
    shared_block_left_ = kBlockSize;
  }
  Backing part = advanced(shared_block_, kBlockSize - shared_block_left_);
  shared_block_left_ -= size;
  return part;
}

std::optional<Backing> DeviceMemoryFile::map_block(std::size_t size) {
  const FilePlace place = end_;
  if (ftruncate(place.descriptor, static_cast<off_t>(place.offset + size)) != 0) return std::nullopt;
  std::byte* start = map(size, MAP_SHARED, place.descriptor, place.offset);
  if (start == nullptr) return std::nullopt;
  end_.offset += size;
  const auto release = [size](std::byte* mapping) {
    madvise(mapping, size, MADV_REMOVE);
    munmap(mapping, size);
  };
  return Backing{{start, release}, place};
}

std::optional<Backing> map_host_memory(std::size_t size) {
  std::byte* start = map(size, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == nullptr) return std::nullopt;
  madvise(start, size, MADV_HUGEPAGE);
  return Backing{own_mapping(start, size), {}};
}

std::optional<Backing> map_peer_memory(const FilePlace& place, std::size_t size) {
  const std::string path =
      "/proc/" + std::to_string(place.process) + "/fd/" + std::to_string(place.descriptor);
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  if (status.st_ino != place.inode || place.offset + size > static_cast<std::uint64_t>(status.st_size)) {
    errno = ENOENT;  // another process has that id now
    return std::nullopt;
  }
  const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return std::nullopt;
  const std::size_t lead = place.offset % page_size();
  FilePlace page = place;
  page.offset -= lead;
  std::byte* start = map(lead + size, MAP_SHARED, descriptor, page.offset);
  close(descriptor);
  if (start == nullptr) return std::nullopt;
  return advanced({own_mapping(start, lead + size), page}, lead);
}

}  // namespace softgpu
