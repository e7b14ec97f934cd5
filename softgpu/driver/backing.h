// Where the bytes of an allocation really live.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

namespace softgpu {

// Names a place in some process's device memory file. It travels inside IPC handles.
struct FilePlace {
  std::int32_t process = 0;
  std::int32_t descriptor = -1;
  std::uint64_t inode = 0;
  std::uint64_t offset = 0;
};

struct Backing {
  std::shared_ptr<std::byte> bytes;  // readable and writable; keeps its mapping alive
  FilePlace place;                   // device memory only
};

// All device memory of a process is one anonymous file, so it costs one descriptor and vanishes with the
// process. No part of the file is used twice: a stale IPC mapping must not see a later allocation's bytes,
// or a broken handle cache would go unnoticed.
class DeviceMemoryFile {
 public:
  DeviceMemoryFile();
  ~DeviceMemoryFile();
  DeviceMemoryFile(const DeviceMemoryFile&) = delete;
  DeviceMemoryFile& operator=(const DeviceMemoryFile&) = delete;

  // `size` must be a multiple of the alignment wanted.
  std::optional<Backing> allocate(std::size_t size);

 private:
  std::optional<Backing> map_block(std::size_t size);

  FilePlace end_;
  Backing shared_block_;
  std::size_t shared_block_left_ = 0;
};

std::optional<Backing> map_host_memory(std::size_t size);

// On failure errno says why; ENOENT means that the owner has gone.
std::optional<Backing> map_peer_memory(const FilePlace& place, std::size_t size);

}  // namespace softgpu
