#pragma once

#include <memory>
#include <vector>

#include "kernels/buffer.h"

namespace gamut {

// Buffers that the cases of one launch take turns with. What freeing does to an MPI's caches is the subject
// of the suite `ipc`; elsewhere it would make a verdict depend on the cases before it.
class Workspace {
 public:
  // Framed to `size`. It comes back when the last pointer to it goes.
  std::shared_ptr<Buffer> lend(Memory memory, std::size_t size);

  // After a case that broke off, whose requests may still use them: lends none of these again.
  void retire_all() { retired_ = buffers_; }

 private:
  std::vector<std::shared_ptr<Buffer>> buffers_;
  std::vector<std::shared_ptr<Buffer>> retired_;
};

}  // namespace gamut
