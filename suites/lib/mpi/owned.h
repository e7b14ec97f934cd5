#pragma once

#include <exception>
#include <utility>

#include "suites/support/case.h"

namespace gamut {

// Frees an MPI handle at the end of its scope. A case that ends by an exception leaks the handle, because
// freeing may be collective and the peers may never get there.
template <typename Handle>
class Owned {
 public:
  using Free = int (*)(Handle*);

  explicit Owned(Free free) : free_(free) {}
  Owned(Owned&& other) noexcept : handle_(other.handle_), free_(std::exchange(other.free_, nullptr)) {}
  Owned& operator=(Owned&&) = delete;
  ~Owned() {
    if (free_ == nullptr || std::uncaught_exceptions() != 0) return;
    if (const int code = free_(&handle_); code != MPI_SUCCESS)
      ADD_FAILURE() << "freeing or closing a handle returned an error: " << mpi_error_text(code);
  }

  // Pass this to the call that creates the handle.
  Handle* out() { return &handle_; }
  Handle get() const { return handle_; }

 private:
  Handle handle_{};
  Free free_;
};

}  // namespace gamut
