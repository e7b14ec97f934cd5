// HDF5's identifiers and errors, as objects and exceptions.
#pragma once

#ifndef H5_VERS_MAJOR  // `gamut` includes the chosen hdf5.h ahead of each file.
#include <hdf5.h>
#endif

#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

#if !H5_VERSION_GE(1, 10, 2)
#error "Gamut needs HDF5 1.10.2 or later"
#endif

namespace gamut::hdf5 {

// Throws for a negative result, with the innermost cause that HDF5 gives.
template <typename Result>
Result checked(Result result, const std::string& call) {
  if (result >= 0) return result;
  std::string cause;
  const auto take_first = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_first, &cause);
  throw std::runtime_error(call.substr(0, call.find('(')) + " failed: " + cause);
}

// A case that ends by an exception leaks the identifier, because closing may be collective.
class Id {
 public:
  explicit Id(hid_t id) : id_(id) {}
  Id(Id&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  Id& operator=(Id&&) = delete;
  ~Id() {
    if (id_ >= 0 && std::uncaught_exceptions() == 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }
  // The caller closes the identifier itself, and so sees whether that succeeds.
  hid_t release() { return std::exchange(id_, -1); }

 private:
  hid_t id_;
};

}  // namespace gamut::hdf5

#define REQUIRE_H5(call) ::gamut::hdf5::checked((call), #call)
#define OPENED_H5(call) ::gamut::hdf5::Id(REQUIRE_H5(call))
