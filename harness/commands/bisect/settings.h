#pragma once

#include "harness/model/failure.h"

namespace gamut {

// Reads what `env`, `env -0` or `export -p` has printed, except the variables of a login or a job.
Environment read_environment_file(const fs::path& file);

// The good and the bad environment of a search among settings.
struct Settings {
  Environment good;
  Environment bad;

  Strings differing() const;
  Environment with(const Strings& names) const;
  std::string describe(const std::string& name) const;
};

}  // namespace gamut
