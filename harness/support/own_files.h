// Tells the files that Gamut wrote into a folder from a user's files of the same name.
#pragma once

#include "harness/support/files.h"

namespace gamut {

// A list in the folder holds a checksum of each text that was written. A file with other contents is not
// Gamut's, or has been edited since.
class OwnFiles {
 public:
  explicit OwnFiles(fs::path list) : list_(std::move(list)) {}

  bool has_list() const { return fs::exists(list_); }
  bool holds(const fs::path& file) const;

  // For a file that Gamut wrote before it kept a list. One that is not there is ignored.
  void adopt(const fs::path& file) const;
  void write(const fs::path& file, std::string_view text) const;

 private:
  Strings checksums() const;
  void add(std::string_view text) const;

  fs::path list_;
};

// Whether anything has this name, even a link that leads nowhere.
bool is_taken(const fs::path& file);

// The first few KiB of a plain file, or "" if there is no such file.
std::string beginning_of(const fs::path& file);

// Throws the InputError that says that `file` is in the way.
[[noreturn]] void refuse_to_overwrite(const fs::path& file);

}  // namespace gamut
