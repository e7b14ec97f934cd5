#include "harness/support/own_files.h"

#include <fstream>

#include "harness/support/errors.h"

namespace gamut {
namespace {

// This is far more than the writes of two runs, whose files are all that a folder holds.
constexpr std::size_t kMostChecksums = 2000;

bool is_plain_file(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(fs::symlink_status(file, ignored));
}

}  // namespace

Strings OwnFiles::checksums() const {
  return has_list() ? split(read_file(list_), '\n') : Strings();
}

bool OwnFiles::holds(const fs::path& file) const {
  if (!is_plain_file(file)) return false;
  // The file is read before the list, which a writer extends before it replaces the file.
  const std::string sum = checksum(read_file(file));
  return contains(checksums(), sum);
}

void OwnFiles::add(std::string_view text) const {
  Strings sums = checksums();
  const std::string sum = checksum(text);
  std::erase(sums, sum);
  sums.push_back(sum);
  if (sums.size() > kMostChecksums) sums.erase(sums.begin());
  replace_file(list_, join(sums, "\n") + "\n");
}

void OwnFiles::adopt(const fs::path& file) const {
  if (is_plain_file(file)) add(read_file(file));
}

void OwnFiles::write(const fs::path& file, std::string_view text) const {
  add(text);
  replace_file(file, text);
}

bool is_taken(const fs::path& file) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(file, ignored));
}

std::string beginning_of(const fs::path& file) {
  if (!is_plain_file(file)) return "";
  std::string text(4096, '\0');
  std::ifstream in(file, std::ios::binary);
  in.read(text.data(), std::ssize(text));
  text.resize(static_cast<std::size_t>(in.gcount()));
  return text;
}

void refuse_to_overwrite(const fs::path& file) {
  throw InputError("--out: " + file.string() +
                   " is not as Gamut wrote it, and would be lost; move it, or choose another --out");
}

}  // namespace gamut
