// Where the buffers of a generated program come from.
#pragma once

#include <map>

#include "suites/lib/program/choices.h"
#include "suites/support/case.h"

namespace gamut {

// A launch has many programs, and only one MPI_Init. So one block of each kind of memory is allocated before
// that call, and the programs take their early buffers from it.
class EarlyMemory {
 public:
  void allocate(const Device& device);
  void release() { blocks_.clear(); }
  // Returns null if there is no room.
  std::shared_ptr<std::uint8_t> lend(Memory memory, std::size_t size);

 private:
  struct Block {
    std::shared_ptr<Buffer> buffer;
    std::size_t used = 0;
  };
  std::map<Memory, Block> blocks_;
};

std::shared_ptr<std::uint8_t> buffer_for(Case& c, EarlyMemory& early, program::Life life, Memory memory,
                                         std::size_t size);

}  // namespace gamut
