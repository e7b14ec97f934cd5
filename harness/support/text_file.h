#pragma once

#include <zlib.h>
#include <memory>

#include "harness/support/errors.h"
#include "harness/support/files.h"

namespace gamut {

// Reads a user's text file in pieces, whether it is plain or gzipped, and drops its byte-order mark. Each
// error is an InputError that names the file.
class TextFile {
 public:
  enum class Utf16 { refused, accepted };

  explicit TextFile(const fs::path& file, Utf16 utf16 = Utf16::refused);
  ~TextFile() { inflateEnd(&gzip_); }

  // The piece lasts until the next call, and is empty at the end of the file.
  const std::string& read();

 private:
  [[noreturn]] void reject(const std::string& cause) const {
    throw InputError(file_.string() + ": " + cause);
  }
  void read_raw();
  void unpack();
  void read_header();

  fs::path file_;
  Utf16 utf16_;
  std::unique_ptr<FILE, int (*)(FILE*)> input_;
  std::string raw_;
  bool is_gzipped_ = false;
  z_stream gzip_{};
  std::string piece_;
  bool is_at_start_ = true;
};

// Returns all of a file of up to 1 MiB.
std::string read_small_file(const fs::path& file);

}  // namespace gamut
