// The modules that a program has declared or loaded, with their kernels and variables.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "driver/allocations.h"
#include "executor/executor.h"
#include "softgpu/control.h"

// Modules and functions are never deleted, because queued launches point to them.
struct CUfunc_st {
  CUmodule module = nullptr;
  std::string name;  // The name is mangled.
  softgpu::executor::Kernel* code = nullptr;
  std::map<int, int> most_dynamic_shared_bytes;  // Each device has a limit of its own.
};

struct CUmod_st {
  // softgpu cannot read what nvcc has compiled, so such a module has no PTX.
  bool has_ptx = false;
  bool is_relocatable = false;
  const char* unread_ptx = nullptr;
  softgpu::executor::Found<softgpu::executor::Module> code;
  std::map<std::string, CUfunc_st> functions;
  std::vector<const void*> keys;
};

namespace softgpu {

struct DeclaredVariable {
  struct Instance {
    Address address = 0;
    bool was_written = false;
  };

  CUmodule module;
  std::string name;
  std::size_t size;
  std::map<Id, Instance> instances;  // Each context has an instance of its own.
};

struct StandIn {
  std::string name;
  SoftgpuStandIn function;
  std::vector<std::size_t> argument_sizes;
  bool is_built_in = false;  // Such a stand-in gives way to a kernel's own code.
};

// Returns the host stand-ins for the kernels that Kokkos launches as it starts.
std::vector<StandIn> kokkos_stand_ins();

struct Programs {
  std::deque<CUmod_st> modules;
  std::set<CUmodule> loaded_modules;
  std::set<CUfunction> functions;
  // The runtime names a kernel or a variable by a host address.
  std::map<const void*, CUfunction> kernels;
  std::map<const void*, DeclaredVariable> variables;
  std::vector<StandIn> stand_ins = kokkos_stand_ins();
  executor::Executor* executor = nullptr;
  bool has_ptx = false;
};

struct RunningStandIn {
  CUcontext context;
  CUmodule module;
  mutable std::vector<AllocationPtr> touched;  // These stay alive until the stand-in returns.
};

}  // namespace softgpu
