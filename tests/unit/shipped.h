#pragma once

#include "harness/data_files/data_files.h"

namespace gamut {

inline fs::path source_dir() {
  return GAMUT_SOURCE_DIR;
}

inline DataFiles shipped_data() {
  Installation installation;
  installation.share = source_dir() / "harness";
  return DataFiles::load(installation);
}

}  // namespace gamut
