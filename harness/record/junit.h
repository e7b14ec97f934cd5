#pragma once

#include "harness/data_files/data_files.h"
#include "harness/model/run_view.h"

namespace gamut {

// GitLab reads a file only if it is below both limits.
struct JunitLimits {
  std::size_t bytes = 30'000'000;
  std::size_t cases = 500'000;
};

// Past a limit, each suite's passes become one entry. If that is not enough, so do its excused cases, and
// then the unexpected ones keep only their first line. No unexpected case is ever left out, whatever the
// size.
std::string junit_xml(const RunView& run, const DataFiles& data, const JunitLimits& limits = {});

}  // namespace gamut
