#pragma once

#include <stdexcept>
#include <string>

namespace gamut {

// The usage or a file is bad. The command ends with status 2.
class InputError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Something could not be installed, built or started. What needed it is `blocked`, and the rest goes on.
class SetupError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace gamut
