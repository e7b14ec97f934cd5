// What a container has to be started with for MPI and CUDA to work in it.
#pragma once

#include "harness/support/process.h"

namespace gamut {

struct Container {
  enum class Runtime { docker, podman, apptainer, kubernetes };

  Runtime runtime = Runtime::docker;
  bool host_has_gpu = false;
  bool sees_gpu = false;  // both the device files and the driver's library
  bool has_rdma = false;
  bool has_own_ipc = false;  // namespace
  bool has_own_pids = false;
  std::uint64_t shared_bytes = 0;  // of /dev/shm
  std::uint64_t locked_bytes = 0;

  // The one that this process is in.
  static std::optional<Container> find();
};

struct MissingFlag {
  std::string symptom;
  std::string remedy;
  bool is_problem;  // otherwise it matters only to some jobs
};

std::vector<MissingFlag> missing_flags(const Container& container);
std::string describe(const Container& container);

}  // namespace gamut
