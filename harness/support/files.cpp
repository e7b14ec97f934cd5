#include "harness/support/files.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/file.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>

#include "harness/support/interrupt.h"
#include "harness/support/process.h"
#include "harness/support/wait.h"

namespace gamut {
namespace {

[[noreturn]] void fail(const char* action, const fs::path& file) {
  throw std::system_error(errno, std::generic_category(),
                          std::string("cannot ") + action + " " + file.string());
}

void write_all(const Descriptor& out, std::string_view text, const fs::path& file) {
  while (!text.empty()) {
    const ssize_t written = write(out.number(), text.data(), text.size());
    if (written < 0) fail("write", file);
    text.remove_prefix(static_cast<std::size_t>(written));
  }
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close();
}

bool Descriptor::close() {
  return ::close(std::exchange(number_, -1)) == 0;
}

std::string read_file(const fs::path& file) {
  const Descriptor in(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (in.number() < 0) fail("read", file);
  std::string text;
  std::array<char, 65536> chunk{};
  while (const ssize_t count = read(in.number(), chunk.data(), chunk.size())) {
    if (count < 0) fail("read", file);
    text.append(chunk.data(), static_cast<std::size_t>(count));
  }
  return text;
}

void append_to_file(const fs::path& file, std::string_view text) {
  Descriptor out(open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_APPEND, 0666));
  if (out.number() < 0) fail("write", file);
  write_all(out, text, file);
  if (!out.close()) fail("write", file);
}

void replace_file(const fs::path& file, std::string_view text) {
  DraftFile draft(file);
  draft.append(text);
  draft.replace_original();
}

DraftFile::DraftFile(fs::path file)
    : file_(std::move(file)),
      draft_(file_.string() + kDraftMark + std::to_string(getpid())),
      out_(open(draft_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_TRUNC, 0666)) {
  if (out_.number() < 0) fail("write", file_);
}

DraftFile::~DraftFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void DraftFile::append(std::string_view text) const {
  write_all(out_, text, file_);
}

void DraftFile::replace_original() {
  if (!out_.close() || rename(draft_.c_str(), file_.c_str()) != 0) fail("write", file_);
  draft_.clear();
}

SpillFile::SpillFile() : folder_(variable("TMPDIR").empty() ? "/tmp" : variable("TMPDIR")) {
  std::string name = folder_ / "gamut.XXXXXX";
  file_ = Descriptor(mkostemp(name.data(), O_CLOEXEC));
  if (file_.number() < 0) fail("create a temporary file (TMPDIR chooses the folder) in", folder_);
  unlink(name.c_str());
}

std::size_t SpillFile::append(std::string_view bytes) {
  write_all(file_, bytes, "a temporary file in " + folder_.string());
  return std::exchange(size_, size_ + bytes.size());
}

std::string SpillFile::read(std::size_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = pread(file_.number(), &bytes[done], size - done, static_cast<off_t>(offset + done));
    if (count <= 0) fail("read a temporary file in", folder_);
    done += static_cast<std::size_t>(count);
  }
  return bytes;
}

bool path_exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool is_within(const fs::path& file, const fs::path& folder) {
  return file.string().starts_with((folder / "").string());
}

Strings names_in(const fs::path& folder) {
  Strings names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  std::ranges::sort(names);
  return names;
}

Strings files_matching(const fs::path& folder, const std::string& pattern) {
  std::string literal;
  for (const char c : folder.string()) literal += c == '/' ? std::string("/") : std::string{'\\', c};
  glob_t found{};
  glob((literal + "/" + pattern).c_str(), 0, nullptr, &found);
  Strings files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return files;
}

std::string checksum(std::string_view contents) {
  const uLong crc = crc32_z(0, reinterpret_cast<const Bytef*>(contents.data()), contents.size());
  return std::to_string(contents.size()) + "-" + std::to_string(crc);
}

std::string file_stamp(const fs::path& file) {
  std::error_code ignored;
  return file.string() + " " + std::to_string(fs::file_size(file, ignored)) + " " +
         std::to_string(fs::last_write_time(file, ignored).time_since_epoch().count());
}

FileLock::FileLock(const fs::path& file) {
  fs::create_directories(file.parent_path());
  descriptor_ = Descriptor(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (descriptor_.number() < 0) fail("write", file);
  wait_until([&] {
    // Any other error means a file system without locks, which leaves nothing to wait for.
    if (flock(descriptor_.number(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return true;
    throw_if_interrupted();
    return false;
  });
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string name = fs::absolute(parent) / "gamut.XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail("create a folder in", parent);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace gamut
