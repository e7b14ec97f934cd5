#pragma once

#include <set>

#include "harness/knowledge/installation.h"

namespace gamut {

// Copies programs into a folder that can then be moved, each with all the libraries that it needs but the C
// library and NVIDIA's driver. Failures throw SetupError.
class Packer {
 public:
  // Finds patchelf, from conda-forge if it is not on PATH.
  Packer(fs::path root, const Installation& installation);

  const fs::path& root() const { return root_; }

  // These take places within the root. The libraries of a binary go to `libraries`, where it will look for
  // them.
  void add(const fs::path& file, const fs::path& place, const fs::path& libraries,
           const Environment& environment = {});
  void add_folder(const fs::path& folder, const fs::path& place) const;
  void write(const fs::path& place, const std::string& text) const;

  // The oldest C library that all binaries so far can run on.
  const std::string& needed_glibc() const { return needed_glibc_; }

 private:
  void copy(const fs::path& file, const fs::path& place, const fs::path& libraries);

  fs::path root_;
  fs::path patchelf_;
  std::string needed_glibc_ = "2.2";
  std::map<fs::path, fs::path> copies_;  // by the original's real name, within each folder
};

}  // namespace gamut
