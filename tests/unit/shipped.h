#pragma once

#include "harness/knowledge/knowledge.h"

namespace gamut {

inline fs::path source_dir() {
  return GAMUT_SOURCE_DIR;
}

inline Knowledge shipped_knowledge() {
  Installation installation;
  installation.share = source_dir() / "harness";
  return Knowledge::load(installation);
}

}  // namespace gamut
