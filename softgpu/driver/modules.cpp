#include "driver/modules.h"

#include <cxxabi.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "driver/memory.h"

namespace softgpu {
namespace {

executor::Executor* load_executor() {
  void* library = dlopen("libsoftgpu-executor.so", RTLD_NOW | RTLD_LOCAL);
  void* create = library != nullptr ? dlsym(library, "softgpuNewExecutor") : nullptr;
  return create != nullptr ? reinterpret_cast<decltype(&softgpuNewExecutor)>(create)() : nullptr;
}

void read_one_module(Programs& programs, CUmod_st& module) {
  if (module.unread_ptx == nullptr) return;
  if (programs.executor == nullptr) programs.executor = load_executor();
  const char* ptx = std::exchange(module.unread_ptx, nullptr);
  if (programs.executor == nullptr) {
    module.code.problem = dlerror();
  } else {
    module.code = programs.executor->load(ptx, module.is_relocatable);
  }
}

}  // namespace

std::string shown_name(const std::string& mangled) {
  constexpr std::size_t kLongest = 300;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
  const bool is_mangled = text && mangled.rfind("_Z", 0) == 0;
  const std::string name = is_mangled ? text.get() : mangled;
  return name.size() > kLongest ? name.substr(0, kLongest) + "..." : name;
}

CUmodule add_module(const Call& call, const char* ptx, bool is_relocatable) {
  Programs& programs = call->programs;
  CUmod_st& module = programs.modules.emplace_back();
  module.has_ptx = ptx != nullptr;
  module.is_relocatable = is_relocatable;
  module.unread_ptx = ptx;
  programs.has_ptx = programs.has_ptx || module.has_ptx;
  return *programs.loaded_modules.insert(&module).first;
}

CUfunction add_function(const Call& call, CUmodule module, const std::string& name) {
  CUfunc_st& function = module->functions[name];
  function.module = module;
  function.name = name;
  return *call->programs.functions.insert(&function).first;
}

void read_module(const Call& call, CUmodule module) {
  const Schedule::Pause while_reading(call.schedule());
  for (CUmod_st& other : call->programs.modules) {
    if (&other == module || (other.is_relocatable && module->is_relocatable))
      read_one_module(call->programs, other);
  }
}

const StandIn* stand_in_for(const Call& call, CUfunction function) {
  const std::vector<StandIn>& stand_ins = call->programs.stand_ins;
  const auto found = std::find_if(stand_ins.rbegin(), stand_ins.rend(), [&](const StandIn& candidate) {
    return !(candidate.is_built_in && function->module->has_ptx) &&
           function->name.find(candidate.name) != std::string::npos;
  });
  return found != stand_ins.rend() ? &*found : nullptr;
}

CUresult load_code(const Call& call, CUfunction function) {
  if (function->code != nullptr) return CUDA_SUCCESS;
  const std::string name = shown_name(function->name);
  CUmodule module = function->module;
  if (!module->has_ptx) return refuse_kernel(name);
  read_module(call, module);
  if (module->code.result == nullptr) return refuse_kernel(name, module->code.problem);
  const Schedule::Pause while_translating(call.schedule());
  const auto found = call->programs.executor->kernel(*module->code.result, function->name, name);
  function->code = found.result;
  if (!found.problem.empty()) return refuse_kernel(name, found.problem);
  return found.result != nullptr ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult find_variable(const Call& call, CUmodule module, const std::string& name,
                       const executor::Variable*& variable) {
  read_module(call, module);
  executor::Found<const executor::Variable> found{nullptr, module->code.problem};
  if (module->code.result != nullptr) found = call->programs.executor->variable(*module->code.result, name);
  if (!found.problem.empty())
    return unmodelled("the variable " + shown_name(name) + " (" + found.problem + ")");
  variable = found.result;
  return variable != nullptr ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

Address place_variable(const Call& call, CUcontext context, const executor::Variable& variable) {
  if (const auto placed = context->variables.find(&variable); placed != context->variables.end())
    return placed->second;
  if (variable.size == 0) return 0;
  const AllocationPtr allocation = allocate_for_kernels(call, context, Kind::variable, variable.size);
  if (!allocation) return 0;
  context->variables[&variable] = allocation->start;
  std::byte* bytes = allocation->backing.bytes.get();
  std::memset(bytes, 0, variable.size);
  std::copy(variable.initial_bytes.begin(), variable.initial_bytes.end(), bytes);
  for (const executor::Variable::Reference& reference : variable.references) {
    const Address target = place_variable(call, context, *reference.variable);
    if (target == 0) {
      context->variables.erase(&variable);
      return 0;
    }
    Address value = 0;
    std::memcpy(&value, bytes + reference.offset, sizeof value);
    value += target;
    std::memcpy(bytes + reference.offset, &value, sizeof value);
  }
  return allocation->start;
}

}  // namespace softgpu
