#pragma once

#include "harness/model/failure.h"

namespace gamut {

struct Settings {
  Environment good;
  Environment bad;

  Strings differing() const;
  Environment with(const Strings& names) const;
  std::string describe(const std::string& name) const;
};

}  // namespace gamut
