#pragma once

#include <memory>

#include "harness/support/files.h"

struct gzFile_s;

namespace gamut {

// Reads a user's text file in pieces, whether it is plain or gzipped, and drops its byte-order mark. Each
// error is an InputError that names the file.
class TextFile {
 public:
  enum class Utf16 { refused, accepted };

  explicit TextFile(const fs::path& file, Utf16 utf16 = Utf16::refused);

  // The piece lasts until the next call, and is empty at the end of the file.
  const std::string& read();

 private:
  void read_header();

  fs::path file_;
  Utf16 utf16_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> input_;
  std::string piece_;
  bool is_at_start_ = true;
};

// Returns all of a file of up to 1 MiB.
std::string read_small_file(const fs::path& file);

}  // namespace gamut
