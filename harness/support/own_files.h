#pragma once

#include "harness/support/files.h"

namespace gamut {

// Tells the files that Gamut wrote into a folder from a user's. A list in the folder holds a checksum of each
// text that was written, so a file with other contents is not Gamut's, or has been edited since.
class OwnFiles {
 public:
  explicit OwnFiles(fs::path list) : list_(std::move(list)) {}

  bool has_list() const { return fs::exists(list_); }
  bool holds(const fs::path& file) const;

  void adopt(const fs::path& file) const;
  void write(const fs::path& file, std::string_view text) const;

 private:
  Strings checksums() const;
  void add(std::string_view text) const;

  fs::path list_;
};

bool is_taken(const fs::path& file);

std::string beginning_of(const fs::path& file);

[[noreturn]] void refuse_to_overwrite(const fs::path& file);

}  // namespace gamut
