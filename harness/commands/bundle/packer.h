#pragma once

#include "harness/data_files/data_files.h"

namespace gamut {

// Copies programs into a folder that can then be moved. Each gets all the libraries that it needs, except the
// C library and the GPU's driver. Failures throw SetupError.
class Packer {
 public:
  Packer(fs::path root, const DataFiles& data, const Installation& installation);

  const fs::path& root() const { return root_; }

  // Places are relative to the root. A binary's libraries go to `libraries`, where it will look for them.
  void add(const fs::path& file, const fs::path& place, const fs::path& libraries,
           const Environment& environment = {});
  void add_folder(const fs::path& folder, const fs::path& place) const;
  void write(const fs::path& place, const std::string& text) const;

  const std::string& needed_glibc() const { return needed_glibc_; }

 private:
  void copy(const fs::path& file, const fs::path& place, const fs::path& libraries);

  fs::path root_;
  const DataFiles& data_;
  fs::path patchelf_;
  std::string needed_glibc_ = "2.2";
  std::map<fs::path, fs::path> copies_;
};

}  // namespace gamut
