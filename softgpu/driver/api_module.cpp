// Modules: those that a program loads through the driver, and those that it declares to the runtime.
#include <fstream>
#include <sstream>

#include "driver/memory.h"
#include "driver/modules.h"

namespace softgpu {
namespace {

// Machine code and nvcc's fat binaries begin with magic numbers, which are not text.
bool is_text(const char* image) {
  for (int i = 0; i < 4 && image[i] != '\0'; ++i) {
    if (std::isprint(static_cast<unsigned char>(image[i])) == 0 &&
        std::isspace(static_cast<unsigned char>(image[i])) == 0)
      return false;
  }
  return true;
}

CUresult needs_module(const Call& call, CUmodule module) {
  SOFTGPU_TRY(call.needs_context());
  return call->programs.loaded_modules.count(module) != 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult address_in_module(const Call& call, CUmodule module, const std::string& name, Address& address,
                           std::size_t& size) {
  const executor::Variable* variable = nullptr;
  SOFTGPU_TRY(find_variable(call, module, name, variable));
  size = variable->size;
  address = place_variable(call, call.context(), *variable);
  return address != 0 ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult find_declared_variable(const void* key, bool to_read, CUdeviceptr* address, std::size_t* size) {
  constexpr auto kInvalidSymbol = static_cast<CUresult>(13);  // Only the runtime has this error.
  const Call call;
  SOFTGPU_TRY(call.needs_context());
  const auto declared = call->programs.variables.find(key);
  if (declared == call->programs.variables.end()) return kInvalidSymbol;
  DeclaredVariable& variable = declared->second;
  DeclaredVariable::Instance& instance = variable.instances[call.context()->id];
  *size = variable.size;
  if (variable.module->has_ptx) {
    std::size_t on_device = 0;
    const CUresult found = instance.address != 0 ? CUDA_SUCCESS
                                                 : address_in_module(call, variable.module, variable.name,
                                                                     instance.address, on_device);
    SOFTGPU_TRY(found == CUDA_ERROR_NOT_FOUND ? kInvalidSymbol : found);
    return answer(address, instance.address);
  }
  // The variable's initializer is inside nvcc's code, which softgpu cannot read.
  if (to_read && !instance.was_written)
    return unmodelled("the initial value of " + shown_name(variable.name));
  if (instance.address == 0) SOFTGPU_TRY(allocate_device_memory(call, variable.size, instance.address));
  instance.was_written = true;
  return answer(address, instance.address);
}

}  // namespace

SOFTGPU_DRIVER(cuModuleLoadData, CUmodule* module, const char* image) {
  const Call call;
  SOFTGPU_TRY(call.needs_context());
  if (module == nullptr || image == nullptr) return CUDA_ERROR_INVALID_VALUE;
  if (!is_text(image)) return unmodelled("a module of machine code; softgpu loads only PTX text");
  CUmodule added = add_module(call, image, /*is_relocatable=*/false);
  read_module(call, added);
  if (added->code.result != nullptr) return answer(module, added);
  unmodelled("a module that softgpu cannot read (" + added->code.problem + ")");
  return CUDA_ERROR_INVALID_PTX;
}

// The options are for NVIDIA's compiler. Only its two logs are answered, with no text.
SOFTGPU_DRIVER(cuModuleLoadDataEx, CUmodule* module, const char* image, unsigned count, const int* options,
               void** values) {
  for (unsigned i = 0; i < count; ++i) {
    const bool is_log = options[i] == CU_JIT_INFO_LOG_BUFFER || options[i] == CU_JIT_ERROR_LOG_BUFFER;
    if (is_log) answer(static_cast<char*>(values[i]), '\0');
  }
  return driver_cuModuleLoadData(module, image);
}

SOFTGPU_DRIVER(cuModuleLoad, CUmodule* module, const char* path) {
  if (path == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const std::ifstream file(path, std::ios::binary);
  if (!file) return CUDA_ERROR_FILE_NOT_FOUND;
  std::ostringstream image;
  image << file.rdbuf();
  return driver_cuModuleLoadData(module, image.str().c_str());
}

SOFTGPU_DRIVER(cuModuleUnload, CUmodule module) {
  const Call call;
  SOFTGPU_TRY(needs_module(call, module));
  softgpuForgetModule(module);
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuModuleGetFunction, CUfunction* function, CUmodule module, const char* name) {
  const Call call;
  SOFTGPU_TRY(needs_module(call, module));
  if (name == nullptr) return CUDA_ERROR_INVALID_VALUE;
  CUfunction added = add_function(call, module, name);
  SOFTGPU_TRY(load_code(call, added));
  return answer(function, added);
}

SOFTGPU_DRIVER(cuModuleGetGlobal_v2, CUdeviceptr* address, std::size_t* size, CUmodule module,
               const char* name) {
  const Call call;
  SOFTGPU_TRY(needs_module(call, module));
  if (name == nullptr) return CUDA_ERROR_INVALID_VALUE;
  Address start = 0;
  std::size_t bytes = 0;
  SOFTGPU_TRY(address_in_module(call, module, name, start, bytes));
  answer(address, start);
  answer(size, bytes);
  return CUDA_SUCCESS;
}

}  // namespace softgpu

CUmodule softgpuDeclareModule(const char* ptx, bool is_relocatable) {
  return softgpu::add_module(softgpu::Call(), ptx, is_relocatable);
}

void softgpuForgetModule(CUmodule module) {
  const softgpu::Call call;
  softgpu::Programs& programs = call->programs;
  for (const void* key : std::exchange(module->keys, {})) {
    programs.kernels.erase(key);
    programs.variables.erase(key);
  }
  for (auto& [name, function] : module->functions) programs.functions.erase(&function);
  programs.loaded_modules.erase(module);
  if (std::exchange(module->unread_ptx, nullptr) != nullptr)
    module->code.problem = "its module has been unloaded";
}

// Several modules can hold the same template. The host's linker has kept the first one's host code.
void softgpuDeclareKernel(CUmodule module, const void* key, const char* name) {
  const softgpu::Call call;
  if (call->programs.kernels.count(key) != 0) return;
  call->programs.kernels[key] = add_function(call, module, name);
  module->keys.push_back(key);
}

void softgpuDeclareVariable(CUmodule module, const void* key, const char* name, std::size_t size) {
  const softgpu::Call call;
  if (call->programs.variables.insert({key, {module, name, size, {}}}).second) module->keys.push_back(key);
}

CUfunction softgpuFindKernel(const void* key) {
  const softgpu::Call call;
  const auto declared = call->programs.kernels.find(key);
  return declared != call->programs.kernels.end() ? declared->second : nullptr;
}

int softgpuFindVariable(const void* key, bool to_read, CUdeviceptr* address, std::size_t* size) {
  return softgpu::find_declared_variable(key, to_read, address, size);
}
