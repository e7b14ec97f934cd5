#pragma once

#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <iterator>

#include "suites/lib/mpi/owned.h"
#include "suites/lib/mpi/shared_folder.h"
#include "suites/lib/reference/image.h"

namespace gamut {

// A file in the working directory, which rank 0 writes and reads without MPI. Every call is collective.
class SharedFile {
 public:
  SharedFile(Case& c, const Bytes& contents) : c_(c) {
    require_shared_folder(c);
    std::uint64_t number = c.background().word(getpid());
    PMPI_Bcast(&number, 1, MPI_UINT64_T, 0, c.comm());
    path_ = "gamut-io-" + std::to_string(number);
    bool failed = false;
    if (c.rank() == 0) {
      std::ofstream file(path_, std::ios::binary);
      file.write(reinterpret_cast<const char*>(contents.data()),
                 static_cast<std::streamsize>(contents.size()));
      failed = !file.flush();
    }
    if (on_any_rank(c, failed)) throw CannotJudge("cannot write a file in the ranks' working directory");
  }
  ~SharedFile() {
    if (c_.rank() == 0) std::remove(path_.c_str());
  }
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;

  Owned<MPI_File> open(MPI_Comm comm, int mode) const {
    Owned<MPI_File> file(MPI_File_close);
    REQUIRE_MPI(MPI_File_open(comm, path_.c_str(), mode, MPI_INFO_NULL, file.out()));
    return file;
  }

  // Call this once all ranks have closed the file. Ranks other than 0 get nothing.
  std::optional<Bytes> contents_on_rank_0(std::streamoff from = 0) const {
    PMPI_Barrier(c_.comm());
    if (c_.rank() != 0) return std::nullopt;
    std::ifstream file(path_, std::ios::binary | std::ios::ate);
    Bytes contents(std::max<std::streamoff>(file.tellg() - from, 0));
    file.seekg(from).read(reinterpret_cast<char*>(contents.data()),
                          static_cast<std::streamsize>(contents.size()));
    return contents;
  }

 private:
  Case& c_;
  std::string path_;
};

}  // namespace gamut
