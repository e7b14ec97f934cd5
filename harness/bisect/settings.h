// The variables in which a good and a bad environment differ.
#pragma once

#include "harness/support/process.h"

namespace gamut {

struct Settings {
  Environment good;
  Environment bad;

  Strings differing() const;
  // The good environment, with the bad one's state of these variables.
  Environment with(const Strings& names) const;
  // As in: A=1 (was 0)
  std::string describe(const std::string& name) const;
};

}  // namespace gamut
