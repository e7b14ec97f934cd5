#include "harness/support/seal.h"

#include <algorithm>

namespace gamut {
namespace {

// A seal without this line has itself been cut short.
constexpr const char* kLastLine = "end";

std::string describe_file(const fs::path& file, SealBy by) {
  return by == SealBy::size ? std::to_string(fs::file_size(file)) : checksum(read_file(file));
}

}  // namespace

void write_seal(const fs::path& seal, const Strings& files, SealBy by) {
  Strings lines{by == SealBy::size ? "size" : "contents"};
  for (const fs::path file : files)
    lines.push_back(describe_file(file, by) + " " + file.lexically_relative(seal.parent_path()).string());
  lines.emplace_back(kLastLine);
  replace_file(seal, join(lines, "\n") + "\n");
}

bool is_intact(const fs::path& seal) try {
  const Strings lines = split(read_file(seal), '\n');
  if (lines.size() < 2 || lines.back() != kLastLine) return false;
  const SealBy by = lines.front() == "size" ? SealBy::size : SealBy::contents;
  const std::string folder = seal.parent_path() / "";
  return std::all_of(lines.begin() + 1, lines.end() - 1, [&](const std::string& line) {
    const std::size_t space = line.find(' ');
    return describe_file(folder + line.substr(space + 1), by) == line.substr(0, space);
  });
} catch (const std::system_error&) {
  return false;  // The seal or one of its files is missing.
}

Strings files_below(const fs::path& folder) {
  Strings files;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder, ignored)) {
    if (entry.is_regular_file(ignored)) files.push_back(entry.path());
  }
  return files;
}

}  // namespace gamut
