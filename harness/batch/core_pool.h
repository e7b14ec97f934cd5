// CTest gives a test its cores for as long as the test runs, but a launch often has no use for them: UCX
// sleeps in MPI_Finalize, for example. So the launches of a run take turns at a pool of cores. The pool is a
// file whose bytes are locked, and the kernel frees them however their holder ends.
#pragma once

#include "harness/model/plan.h"

namespace gamut {

// `gamut run` gives its workers the pool's path in this variable. If it is empty, there is no pool.
constexpr const char* kCorePoolVariable = "GAMUT_CORE_POOL";

// Real GPUs and the nodes of a batch system are CTest's to assign, so their launches use no pool.
bool may_use_core_pool(const Configuration& configuration);

// A smoke launch mostly waits for the MPI to start and end, and so takes one core.
inline unsigned cores_for(int ranks, Level level) {
  return level == Level::smoke ? 1 : static_cast<unsigned>(ranks);
}

class CorePool {
 public:
  explicit CorePool(unsigned cores);
  // This joins the pool of another process, and keeps it alive even if that process is killed.
  explicit CorePool(const fs::path& pool);

  // Other processes can open this path for as long as the object lives.
  fs::path path() const;

 private:
  Descriptor file_;
};

unsigned cores_in(const fs::path& pool);

struct CoreRequest {
  unsigned cores = 1;       // A launch that wants more than the pool has gets all of it.
  std::uint64_t place = 0;  // The lowest place is served first.
};

// A lease lasts for one launch.
class CoreLease {
 public:
  // Waits for the cores. After an interrupt it returns without them.
  CoreLease(const fs::path& pool, const CoreRequest& request);

  // Another launch may then start. Only so many launches may be under way without their cores.
  void give_back_cores() const;

 private:
  bool take(off_t first, unsigned among, unsigned count) const;
  void wait_for_cores(const CoreRequest& request) const;
  unsigned most_launches() const;

  unsigned cores_;
  Descriptor file_;
};

}  // namespace gamut
