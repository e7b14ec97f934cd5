#include "driver/stand_ins.h"

#include "driver/memory.h"
#include "driver/streams.h"

namespace softgpu {
namespace {

// A launch whose arguments outlive the call that made it.
class QueuedLaunch {
 public:
  QueuedLaunch(const StandIn& stand_in, const SoftgpuLaunchCall& call, RunningStandIn kernel)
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
    this_thread().stand_in = &kernel_;
    function_(&call_);
    this_thread().stand_in = nullptr;
  }

 private:
  SoftgpuStandIn function_;
  SoftgpuLaunchCall call_;
  RunningStandIn kernel_;
  std::vector<std::vector<std::byte>> arguments_;
};

CUresult launch_and_wait(CUstream stream, Address start, std::size_t size, SoftgpuKernel kernel,
                         void* argument) {
  const Call call;
  QueuePtr queue;
  SOFTGPU_TRY(find_queue(call, stream, queue));
  const auto access = find_kernel_access(call, {queue->context}, start, size, /*to_write=*/false);
  if (!access) return queue->context->sticky_error = CUDA_ERROR_ILLEGAL_ADDRESS;
  Work work;
  work.touches = access->allocations;
  work.unlocked = [&] { kernel(access->bytes, argument); };
  return synchronize(call, {enqueue(call, queue, std::move(work), "a kernel")}, queue->context);
}

}  // namespace

Work stand_in_work(const StandIn& stand_in, const SoftgpuLaunchCall& launch, RunningStandIn running) {
  Work work;
  work.is_kernel = true;
  work.unlocked = QueuedLaunch(stand_in, launch, std::move(running));
  return work;
}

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
  const softgpu::RunningStandIn* kernel = softgpu::this_thread().stand_in;
  if (kernel == nullptr) return nullptr;
  const Call call;
  const auto access = find_kernel_access(call, {kernel->context}, reinterpret_cast<softgpu::Address>(address),
                                         size, /*to_write=*/false);
  if (!access) {
    kernel->context->sticky_error = CUDA_ERROR_ILLEGAL_ADDRESS;
    return nullptr;
  }
  for (const softgpu::AllocationPtr& allocation : access->allocations)
    check_usable(*kernel->touched.emplace_back(allocation), "a kernel");
  return access->bytes;
}

void* softgpuVariable(const char* name) {
  const softgpu::RunningStandIn* kernel = softgpu::this_thread().stand_in;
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
