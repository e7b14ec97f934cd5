#include "harness/support/text_file.h"

#include <unistd.h>
#include <zlib.h>
#include <cstring>

#include "harness/support/errors.h"

namespace gamut {

TextFile::TextFile(const fs::path& file, Utf16 utf16)
    : file_(file),
      utf16_(utf16),
      input_(file == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(file.c_str(), "rbe"), gzclose) {
  if (!input_) throw InputError(file_.string() + ": cannot read it: " + std::strerror(errno));
  if (is_folder(file_)) throw InputError(file_.string() + ": this is a folder, not a file");
}

const std::string& TextFile::read() {
  constexpr unsigned kPieceSize = 1 << 18;
  piece_.resize(kPieceSize);
  piece_.resize(static_cast<std::size_t>(std::max(gzread(input_.get(), piece_.data(), kPieceSize), 0)));
  int error = Z_OK;
  const std::string cause = gzerror(input_.get(), &error);
  if (piece_.empty() && error != Z_OK)
    throw InputError(file_.string() +
                     (error == Z_BUF_ERROR ? ": the file is cut off" : ": cannot read it: " + cause));
  if (std::exchange(is_at_start_, false)) read_header();
  return piece_;
}

void TextFile::read_header() {
  // A log in one of these formats would show no error, and so would pass for a healthy one.
  for (const char* signature : {"\xfd\x37zXZ", "\x28\xb5\x2f\xfd", "BZh91", "PK\x03\x04"}) {
    if (piece_.starts_with(signature))
      throw InputError(file_.string() + ": it is compressed, and not with gzip; unpack it");
  }
  if (piece_.starts_with("\xef\xbb\xbf")) {
    piece_.erase(0, 3);
  } else if (piece_.starts_with("\xff\xfe") || piece_.starts_with("\xfe\xff")) {
    if (utf16_ == Utf16::refused) throw InputError(file_.string() + ":1: this is UTF-16; save it as UTF-8");
    piece_.erase(0, 2);
  }
}

std::string read_small_file(const fs::path& file) {
  constexpr std::size_t kLargest = 1 << 20;
  TextFile input(file);
  std::string text;
  for (std::string_view piece = input.read(); !piece.empty(); piece = input.read()) {
    text += piece;
    if (text.size() > kLargest) throw InputError(file.string() + ": larger than the limit of 1 MiB");
  }
  return text;
}

}  // namespace gamut
