#include "harness/judge/full_disk.h"

#include <sys/statvfs.h>
#include <unistd.h>

#include "harness/judge/diagnose.h"
#include "harness/support/errors.h"

namespace gamut {
namespace {

// PMIx alone makes two files of 4 MiB for each job, in a tree of small ones.
constexpr std::uint64_t kLeastFreeBytes = 16 << 20;
constexpr std::uint64_t kLeastFreeFiles = 32;

std::string lack_of_room_in(const fs::path& folder) {
  struct statvfs disk {};
  // A file system without a limit reports a size of 0.
  if (statvfs(folder.c_str(), &disk) != 0 || disk.f_blocks == 0) return "";
  const std::uint64_t free_blocks = geteuid() == 0 ? disk.f_bfree : disk.f_bavail;
  if (const std::uint64_t bytes = free_blocks * disk.f_frsize; bytes < kLeastFreeBytes)
    return fmt::format("the disk of {} is full: {} KiB are free", folder.string(), bytes / 1024);
  if (disk.f_files != 0 && disk.f_favail < kLeastFreeFiles)
    return fmt::format("the disk of {} is full: it takes {} more files", folder.string(), disk.f_favail);
  return "";
}

std::string lack_of_room(const Limits& limits) {
  std::error_code no_such_folder;
  const fs::path temporary = fs::temp_directory_path(no_such_folder);
  // A temporary folder that cannot be written is not used.
  std::string lack = access(temporary.c_str(), W_OK) == 0 ? lack_of_room_in(temporary) : "";
  return lack.empty() && !limits.scratch.empty() ? lack_of_room_in(limits.scratch) : lack;
}

}  // namespace

void require_room(const Limits& limits) {
  if (const std::string lack = lack_of_room(limits); !lack.empty()) throw SetupError(lack);
}

void blame_full_disk(CaseResult& result, const Limits& limits, const DataFiles& data) {
  if (!is_failure(result.verdict) || result.is_all_known()) return;
  // A launch's files are removed when it ends, so the disk may have room again.
  const std::string lack =
      contains(result.diagnoses, "disk-full") ? "the disk was full" : lack_of_room(limits);
  if (lack.empty()) return;
  result.detail = fmt::format("{}, so the stack may not be to blame for this {}: {}", lack,
                              name(result.verdict), result.detail);
  result.verdict = Verdict::blocked;
  result.known = {};  // No defect explains a full disk.
  result.diagnoses = diagnose(Strings{lack}, data);
}

}  // namespace gamut
