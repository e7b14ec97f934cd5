// Kernels, which run on the CPU or not at all, and the variables of their modules.
#include <cxxabi.h>

#include <algorithm>
#include <cstring>

#include "driver/memory.h"
#include "driver/streams.h"

namespace softgpu {
namespace {

std::string demangled(const std::string& name) {
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

// A launch whose arguments outlive the call that made it.
class QueuedLaunch {
 public:
  QueuedLaunch(const StandIn& stand_in, const SoftgpuLaunchCall& call, RunningKernel kernel)
      : function_(stand_in.function), call_(call), kernel_(std::move(kernel)) {
    for (std::size_t i = 0; i < stand_in.argument_sizes.size(); ++i) {
      const auto* bytes = static_cast<const std::byte*>(call.arguments[i]);
      arguments_.emplace_back(bytes, bytes + stand_in.argument_sizes[i]);
    }
  }

  void operator()() {
    std::vector<void*> pointers;
    pointers.reserve(arguments_.size());
    for (std::vector<std::byte>& argument : arguments_) pointers.push_back(argument.data());
    call_.arguments = pointers.data();
    this_thread().kernel = &kernel_;
    function_(&call_);
    this_thread().kernel = nullptr;
  }

 private:
  SoftgpuStandIn function_;
  SoftgpuLaunchCall call_;
  RunningKernel kernel_;
  std::vector<std::vector<std::byte>> arguments_;
};

CUresult launch_and_wait(CUstream stream, Address start, std::size_t size, SoftgpuKernel kernel,
                         void* argument) {
  const Call call;
  QueuePtr queue;
  SOFTGPU_TRY(find_queue(call, stream, queue));
  const auto access = find_kernel_access(call, queue->context, start, size);
  if (!access) return queue->context->sticky_error = CUDA_ERROR_ILLEGAL_ADDRESS;
  Work work;
  work.touches = access->allocations;
  work.unlocked = [&] { kernel(access->bytes, argument); };
  return synchronize(call, {enqueue(call, queue, std::move(work), "a kernel")}, queue->context);
}

CUresult launch(const void* key, const SoftgpuLaunchCall& launched, CUstream stream) {
  const Call call;
  QueuePtr queue;
  SOFTGPU_TRY(find_queue(call, stream, queue));
  const Programs& programs = call->programs;
  const auto declared = programs.kernels.find(key);
  if (declared == programs.kernels.end()) return CUDA_ERROR_INVALID_HANDLE;
  const DeclaredKernel& kernel = declared->second;
  const auto stand_in = std::find_if(
      programs.stand_ins.rbegin(), programs.stand_ins.rend(),
      [&](const StandIn& candidate) { return kernel.name.find(candidate.name) != std::string::npos; });
  if (stand_in == programs.stand_ins.rend()) {
    refuse_kernel(demangled(kernel.name));
    return CUDA_ERROR_NOT_SUPPORTED;
  }
  Work work;
  work.is_kernel = true;
  work.unlocked = QueuedLaunch(*stand_in, launched, {queue->context, kernel.module, {}});
  enqueue(call, queue, std::move(work));
  return CUDA_SUCCESS;
}

CUresult find_variable(const void* key, bool to_read, CUdeviceptr* address, std::size_t* size) {
  constexpr auto kInvalidSymbol = static_cast<CUresult>(13);  // Only the runtime has this error.
  const Call call;
  SOFTGPU_TRY(call.needs_context());
  const auto declared = call->programs.variables.find(key);
  if (declared == call->programs.variables.end()) return kInvalidSymbol;
  DeclaredVariable& variable = declared->second;
  DeclaredVariable::Instance& instance = variable.instances[call.context()->id];
  // The variable's initializer is inside the device code, which softgpu cannot read.
  if (to_read && !instance.was_written) return unmodelled("the initial value of " + demangled(variable.name));
  if (instance.address == 0) SOFTGPU_TRY(allocate_device_memory(call, variable.size, instance.address));
  instance.was_written = true;
  *size = variable.size;
  return answer(address, instance.address);
}

}  // namespace
}  // namespace softgpu

using softgpu::Call;

int softgpuLaunch(void* stream, void* address, std::size_t size, SoftgpuKernel kernel, void* argument) {
  return softgpu::launch_and_wait(static_cast<CUstream>(stream), reinterpret_cast<softgpu::Address>(address),
                                  size, kernel, argument);
}

void softgpuRegisterKernel(const char* name, SoftgpuStandIn stand_in, const std::size_t* argument_sizes,
                           std::size_t count) {
  Call()->programs.stand_ins.push_back({name, stand_in, {argument_sizes, argument_sizes + count}});
}

void* softgpuAlias(const void* address, std::size_t size) {
  const softgpu::RunningKernel* kernel = softgpu::this_thread().kernel;
  if (kernel == nullptr) return nullptr;
  const Call call;
  const auto access =
      find_kernel_access(call, kernel->context, reinterpret_cast<softgpu::Address>(address), size);
  if (!access) {
    kernel->context->sticky_error = CUDA_ERROR_ILLEGAL_ADDRESS;
    return nullptr;
  }
  for (const softgpu::AllocationPtr& allocation : access->allocations)
    check_usable(*kernel->touched.emplace_back(allocation), "a kernel");
  return access->bytes;
}

void* softgpuVariable(const char* name) {
  const softgpu::RunningKernel* kernel = softgpu::this_thread().kernel;
  if (kernel == nullptr) return nullptr;
  const Call call;
  for (const auto& [key, variable] : call->programs.variables) {
    const auto instance = variable.instances.find(kernel->context->id);
    if (variable.module == kernel->module && variable.name.find(name) != std::string::npos &&
        instance != variable.instances.end())
      return reinterpret_cast<void*>(instance->second.address);
  }
  return nullptr;
}

void softgpuDeclareKernel(const void* module, const void* key, const char* name) {
  Call()->programs.kernels[key] = {module, name};
}

void softgpuDeclareVariable(const void* module, const void* key, const char* name, std::size_t size) {
  Call()->programs.variables[key] = {module, name, size, {}};
}

int softgpuLaunchKernel(const void* key, const SoftgpuLaunchCall* call, CUstream stream) {
  return softgpu::launch(key, *call, stream);
}

int softgpuFindVariable(const void* key, bool to_read, CUdeviceptr* address, std::size_t* size) {
  return softgpu::find_variable(key, to_read, address, size);
}
