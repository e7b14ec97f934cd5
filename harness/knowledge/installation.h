#pragma once

#include "harness/support/process.h"

namespace gamut {

// Where this copy of Gamut keeps its parts, and how it was built.
struct Installation {
  fs::path root;
  fs::path gamut;
  fs::path share;         // data, and the sources of the suites
  fs::path softgpu;       // empty in a build without CUDA
  fs::path driver_suite;  // likewise
  fs::path
      compiler;  // these three are empty in a bundle with a stack, and the last two where none is on PATH
  fs::path cmake;
  fs::path ctest;
  Strings include_dirs;
  Strings libraries;
  fs::path cxx_runtime;  // a static libstdc++, for what a stack's older one lacks; or empty
  bool is_installed = false;

  // Around the running program.
  static Installation find();

  // The ones that users can choose.
  Strings suites() const;

  // For conda environments and compiled suites. It is created.
  fs::path cache() const;
};

}  // namespace gamut
