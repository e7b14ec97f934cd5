#pragma once

#include <memory>
#include <vector>

#include "kernels/buffer.h"

namespace gamut {

// The cases of one launch reuse these buffers. Freeing them would change an MPI's caches, and so make a
// verdict depend on the cases before it. The suite `ipc` tests freeing.
class Workspace {
 public:
  // The buffer is framed to `size`. It returns to the workspace when the last pointer to it is gone.
  std::shared_ptr<Buffer> lend(Memory memory, std::size_t size);

  // Stops lending the present buffers. A case that ended by an exception may have left requests that use
  // them.
  void retire_all() { retired_ = buffers_; }

 private:
  std::vector<std::shared_ptr<Buffer>> buffers_;
  std::vector<std::shared_ptr<Buffer>> retired_;
};

}  // namespace gamut
