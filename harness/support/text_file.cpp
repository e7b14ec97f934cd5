#include "harness/support/text_file.h"

#include <unistd.h>
#include <array>
#include <cstring>

namespace gamut {
namespace {

constexpr unsigned kPieceSize = 1 << 18;
constexpr int kGzipWindowBits = 16 + MAX_WBITS;
constexpr std::string_view kGzipSignature = "\x1f\x8b";
// These are the signatures of gzip, xz, lzma, zstd, bzip2 and zip.
constexpr std::array<std::string_view, 6> kCompressedFormats{
    kGzipSignature, "\xfd\x37zXZ", std::string_view("]\0\0", 3), "\x28\xb5\x2f\xfd", "BZh91", "PK\x03\x04"};

}  // namespace

TextFile::TextFile(const fs::path& file, Utf16 utf16)
    : file_(file),
      utf16_(utf16),
      input_(file == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(file.c_str(), "rbe"), std::fclose) {
  if (!input_) reject(std::string("cannot read it: ") + std::strerror(errno));
  if (is_folder(file_)) reject("this is a folder, not a file");
  read_raw();
  is_gzipped_ = raw_.starts_with(kGzipSignature);
  if (is_gzipped_) inflateInit2(&gzip_, kGzipWindowBits);
}

void TextFile::read_raw() {
  raw_.resize(kPieceSize);
  raw_.resize(std::fread(raw_.data(), 1, kPieceSize, input_.get()));
  if (std::ferror(input_.get()) != 0) reject(std::string("cannot read it: ") + std::strerror(errno));
  gzip_.next_in = reinterpret_cast<Bytef*>(raw_.data());
  gzip_.avail_in = static_cast<uInt>(raw_.size());
}

// gzread would silently drop whatever follows the gzipped data, and an error may be there.
void TextFile::unpack() {
  piece_.resize(kPieceSize);
  gzip_.next_out = reinterpret_cast<Bytef*>(piece_.data());
  for (gzip_.avail_out = kPieceSize; gzip_.avail_out != 0;) {
    if (gzip_.avail_in == 0) read_raw();
    if (gzip_.avail_in == 0 && gzip_.total_in == 0) break;
    const int status = inflate(&gzip_, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR) reject("the file is cut off");
    if (status != Z_OK && status != Z_STREAM_END)
      reject("its gzipped data is damaged, or other data follows it");
    if (status == Z_STREAM_END) inflateReset(&gzip_);
  }
  piece_.resize(kPieceSize - gzip_.avail_out);
}

const std::string& TextFile::read() {
  if (is_gzipped_) {
    unpack();
  } else {
    piece_.swap(raw_);
    read_raw();
  }
  if (std::exchange(is_at_start_, false)) read_header();
  return piece_;
}

void TextFile::read_header() {
  // A log in one of these formats would show no error, and so would pass for a healthy one.
  for (const std::string_view signature : kCompressedFormats) {
    if (piece_.starts_with(signature)) reject("it is compressed twice, or not with gzip; unpack it");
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
