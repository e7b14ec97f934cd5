#include "harness/launch/shared_files.h"

#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

namespace gamut {

void SharedFileSweeper::sweep(const std::set<std::string>& mapped_by_ranks) const {
  std::set<std::string> leftovers;
  for (const std::string& name : mapped_by_ranks) {
    const fs::path file = fs::path(name).lexically_normal();
    struct stat status {};
    if (file.parent_path() == folder_ && !contains(there_before_, file.filename().string()) &&
        lstat(file.c_str(), &status) == 0 && status.st_uid == geteuid()) {
      leftovers.insert(file);
    }
  }
  if (leftovers.empty()) return;
  for (const std::string& process : names_in("/proc")) {
    std::ifstream maps("/proc/" + process + "/maps");
    for (std::string line; std::getline(maps, line);)
      leftovers.erase(line.substr(std::min(line.find('/'), line.size())));
  }
  for (const std::string& file : leftovers) unlink(file.c_str());
}

}  // namespace gamut
