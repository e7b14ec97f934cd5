#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "harness/support/text.h"

namespace gamut {

namespace fs = std::filesystem;

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  ~Descriptor();
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }

  int number() const { return number_; }
  // Returns whether it closed without an error. A network's file system may report a failed write only now.
  bool close();

 private:
  int number_;
};

// These throw std::system_error, naming the file.
std::string read_file(const fs::path& file);
void append_to_file(const fs::path& file, std::string_view text);
// A reader sees the old contents or the new, never a part.
void replace_file(const fs::path& file, std::string_view text);

// A draft has the file's name, then this mark, and then the id of the process that writes it.
constexpr const char* kDraftMark = ".gamut-draft-";

// Replaces a file as replace_file does, by a text that is written piece by piece.
class DraftFile {
 public:
  explicit DraftFile(fs::path file);
  ~DraftFile();
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;

  void append(std::string_view text) const;
  void replace_original();

 private:
  fs::path file_;
  fs::path draft_;
  Descriptor out_;
};

// A temporary file without a name, which vanishes however the process ends. Threads may read it at once.
class SpillFile {
 public:
  SpillFile();

  // Returns where the bytes begin.
  std::size_t append(std::string_view bytes);
  std::string read(std::size_t offset, std::size_t size) const;

 private:
  fs::path folder_;
  Descriptor file_;
  std::size_t size_ = 0;
};

// These three give false for a path that cannot be looked at, and do not throw.
bool path_exists(const fs::path& path);
bool is_file(const fs::path& path);
bool is_folder(const fs::path& path);

bool is_within(const fs::path& file, const fs::path& folder);

// The names are sorted. A folder that cannot be read has none.
Strings names_in(const fs::path& folder);

// The paths are sorted. `pattern` is a shell's glob, and `folder` is taken as it is.
Strings files_matching(const fs::path& folder, const std::string& pattern);

// The checksum has the size and the CRC-32 of `contents`, as one word.
std::string checksum(std::string_view contents);

std::string file_stamp(const fs::path& file);

// Waits until no other process holds `file`, which it creates.
class FileLock {
 public:
  explicit FileLock(const fs::path& file);

 private:
  Descriptor descriptor_;
};

class TemporaryFolder {
 public:
  explicit TemporaryFolder(const fs::path& parent = fs::temp_directory_path());
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace gamut
