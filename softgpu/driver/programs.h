// The kernels and variables that nvcc's output has declared, and the host stand-ins for those kernels.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "driver/allocations.h"
#include "softgpu/control.h"

namespace softgpu {

struct DeclaredKernel {
  const void* module;
  std::string name;
};

struct DeclaredVariable {
  struct Instance {
    Address address = 0;
    bool was_written = false;
  };

  const void* module;
  std::string name;
  std::size_t size;
  std::map<Id, Instance> instances;  // Each context has an instance of its own.
};

struct StandIn {
  std::string name;
  SoftgpuStandIn function;
  std::vector<std::size_t> argument_sizes;
};

// Returns the host stand-ins for the kernels that Kokkos launches as it starts.
std::vector<StandIn> kokkos_stand_ins();

struct Programs {
  std::map<const void*, DeclaredKernel> kernels;
  std::map<const void*, DeclaredVariable> variables;
  std::vector<StandIn> stand_ins = kokkos_stand_ins();
};

struct RunningKernel {
  CUcontext context;
  const void* module;
  mutable std::vector<AllocationPtr> touched;  // These stay alive until the kernel returns.
};

}  // namespace softgpu
