// Launching a kernel, and asking what it needs.
#include <algorithm>
#include <cstring>

#include "device_limits.h"
#include "driver/kernel_run.h"
#include "driver/modules.h"
#include "driver/stand_ins.h"
#include "driver/streams.h"

namespace softgpu {
namespace {

using Needs = executor::Kernel::Needs;

// A kernel that has a stand-in needs nothing of the device.
CUresult find_needs(const Call& call, CUfunction function, const Needs*& needs) {
  static const auto* const nothing = new Needs;
  SOFTGPU_TRY(call.needs_context());
  if (call->programs.functions.count(function) == 0) return CUDA_ERROR_INVALID_HANDLE;
  needs = nothing;
  if (!function->module->has_ptx && stand_in_for(call, function) != nullptr) return CUDA_SUCCESS;
  SOFTGPU_TRY(load_code(call, function));
  needs = &function->code->needs();
  return CUDA_SUCCESS;
}

std::size_t most_dynamic_shared_bytes(CUfunction function, const Needs& needs, int device) {
  const auto chosen = function->most_dynamic_shared_bytes.find(device);
  if (chosen != function->most_dynamic_shared_bytes.end()) return static_cast<std::size_t>(chosen->second);
  return kSharedBytesOfBlock - std::min<std::size_t>(needs.shared_bytes, kSharedBytesOfBlock);
}

// softgpu's kernels use so few registers that only threads and shared memory set the limit.
std::size_t blocks_on_a_multiprocessor(const Needs& needs, std::size_t threads,
                                       std::size_t dynamic_shared_bytes) {
  if (threads == 0 || threads > needs.most_threads || dynamic_shared_bytes > kMostSharedBytesOfBlock)
    return 0;
  const std::size_t shared =
      round_up(needs.shared_bytes + dynamic_shared_bytes + kReservedSharedBytesOfBlock, 128);
  return std::min({std::size_t{kBlocksOfMultiprocessor},
                   kThreadsOfMultiprocessor / round_up(threads, kThreadsOfWarp),
                   kSharedBytesOfMultiprocessor / shared});
}

// `extra` holds pairs of a key and a value, and can give all parameters in one buffer.
CUresult pack_parameters(const Needs& needs, void* const* arguments, void* const* extra,
                         std::vector<std::byte>& bytes) {
  bytes.resize(needs.parameter_bytes);
  if (bytes.empty()) return CUDA_SUCCESS;
  if ((arguments == nullptr) == (extra == nullptr)) return CUDA_ERROR_INVALID_VALUE;
  for (std::size_t i = 0; arguments != nullptr && i < needs.parameters.size(); ++i)
    std::memcpy(bytes.data() + needs.parameters[i].offset, arguments[i], needs.parameters[i].size);
  if (arguments != nullptr) return CUDA_SUCCESS;
  const void* buffer = nullptr;
  std::size_t size = 0;
  for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = extra[1];
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) size = *static_cast<const std::size_t*>(extra[1]);
  }
  if (buffer == nullptr || size < bytes.size()) return CUDA_ERROR_INVALID_VALUE;
  std::memcpy(bytes.data(), buffer, bytes.size());
  return CUDA_SUCCESS;
}

// Programs seldom check whether a launch has worked. Many launch an empty grid for empty work, which does no
// harm.
CUresult refuse_launch(CUfunction function, const executor::Launch& launch) {
  const auto shown = [](const executor::Extent& extent) {
    return std::to_string(extent[0]) + "x" + std::to_string(extent[1]) + "x" + std::to_string(extent[2]);
  };
  const std::string text = "invalid launch: the kernel " + shown_name(function->name) + " cannot have " +
                           shown(launch.grid) + " blocks of " + shown(launch.block) + " threads with " +
                           std::to_string(launch.dynamic_shared_bytes) + " bytes of dynamic shared memory";
  if (std::count(launch.grid.begin(), launch.grid.end(), 0U) != 0) {
    note(text);
  } else {
    misuse(text);
  }
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult check_resources(CUfunction function, const Needs& needs, CUcontext context,
                         executor::Launch& launch) {
  const std::size_t threads = std::size_t{launch.block[0]} * launch.block[1] * launch.block[2];
  if (threads > needs.most_threads || needs.shared_bytes > kSharedBytesOfBlock ||
      launch.dynamic_shared_bytes > most_dynamic_shared_bytes(function, needs, context->device))
    return refuse_launch(function, launch);
  launch.resident_blocks =
      kMultiprocessors * blocks_on_a_multiprocessor(needs, threads, launch.dynamic_shared_bytes);
  const std::uint64_t blocks = std::uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2];
  return launch.is_cooperative && blocks > launch.resident_blocks ? CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE
                                                                  : CUDA_SUCCESS;
}

CUresult launch_kernel(CUfunction function, executor::Launch launch, CUstream stream, void** arguments,
                       void** extra) {
  const Call call;
  QueuePtr queue;
  SOFTGPU_TRY(find_queue(call, stream, queue));
  if (call->programs.functions.count(function) == 0) return CUDA_ERROR_INVALID_HANDLE;
  if (!is_valid_shape(launch.grid, launch.block)) return refuse_launch(function, launch);
  if (const StandIn* stand_in = stand_in_for(call, function); stand_in != nullptr && extra == nullptr) {
    const auto& [grid, block] = std::pair(launch.grid, launch.block);
    const SoftgpuLaunchCall shape{{grid[0], grid[1], grid[2]}, {block[0], block[1], block[2]}, arguments};
    enqueue(call, queue, stand_in_work(*stand_in, shape, {queue->context, function->module, {}}));
    return CUDA_SUCCESS;
  }
  SOFTGPU_TRY(load_code(call, function));
  const Needs& needs = function->code->needs();
  SOFTGPU_TRY(check_resources(function, needs, queue->context, launch));
  SOFTGPU_TRY(pack_parameters(needs, arguments, extra, launch.parameters));
  launch.stack_bytes = queue->context->limit(CU_LIMIT_STACK_SIZE).value_or(0);
  launch.seed = call.machine().launch_seeds();
  enqueue(call, queue, kernel_work(call, queue->context, *function->code, std::move(launch)));
  return CUDA_SUCCESS;
}

executor::Launch launch_of(executor::Extent grid, executor::Extent block, unsigned shared_bytes,
                           bool is_cooperative) {
  executor::Launch launch;
  launch.grid = grid;
  launch.block = block;
  launch.dynamic_shared_bytes = shared_bytes;
  launch.is_cooperative = is_cooperative;
  return launch;
}

}  // namespace

SOFTGPU_DRIVER(cuLaunchKernel, CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
               unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream,
               void** arguments, void** extra) {
  return launch_kernel(function,
                       launch_of({grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, false),
                       stream, arguments, extra);
}
SOFTGPU_PER_THREAD(cuLaunchKernel, ptsz)

SOFTGPU_DRIVER(cuLaunchCooperativeKernel, CUfunction function, unsigned grid_x, unsigned grid_y,
               unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
               CUstream stream, void** arguments) {
  return launch_kernel(function,
                       launch_of({grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, true),
                       stream, arguments, nullptr);
}
SOFTGPU_PER_THREAD(cuLaunchCooperativeKernel, ptsz)

SOFTGPU_DRIVER(cuFuncGetAttribute, int* value, int attribute, CUfunction function) {
  constexpr int kRegisters = 32;
  constexpr int kArchitecture = 80;
  const Call call;
  const Needs* needs = nullptr;
  SOFTGPU_TRY(find_needs(call, function, needs));
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
      return answer(value, needs->most_threads);
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
      return answer(value, needs->shared_bytes);
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
      return answer(value, needs->local_bytes);
    case CU_FUNC_ATTRIBUTE_NUM_REGS:
      return answer(value, kRegisters);
    case CU_FUNC_ATTRIBUTE_PTX_VERSION:
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION:
      return answer(value, kArchitecture);
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES:
    case CU_FUNC_ATTRIBUTE_CACHE_MODE_CA:
      return answer(value, 0);
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
      return answer(value, most_dynamic_shared_bytes(function, *needs, call.context()->device));
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
      return answer(value, CU_SHAREDMEM_CARVEOUT_DEFAULT);
    default:
      return unmodelled("cuFuncGetAttribute(" + std::to_string(attribute) + ")");
  }
}

SOFTGPU_DRIVER(cuFuncSetAttribute, CUfunction function, int attribute, int value) {
  const Call call;
  const Needs* needs = nullptr;
  SOFTGPU_TRY(find_needs(call, function, needs));
  if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
    return value >= -1 && value <= 100 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
    return unmodelled("cuFuncSetAttribute(" + std::to_string(attribute) + ")");
  if (value < 0 || needs->shared_bytes + static_cast<std::size_t>(value) > kMostSharedBytesOfBlock)
    return CUDA_ERROR_INVALID_VALUE;
  function->most_dynamic_shared_bytes[call.context()->device] = value;
  return CUDA_SUCCESS;
}

// The setting is only a preference, so softgpu ignores it.
SOFTGPU_DRIVER(cuFuncSetCacheConfig, CUfunction function, int /*preference*/) {
  const Needs* needs = nullptr;
  return find_needs(Call(), function, needs);
}

SOFTGPU_DRIVER(cuFuncGetParamInfo, CUfunction function, std::size_t index, std::size_t* offset,
               std::size_t* size) {
  const Call call;
  const Needs* needs = nullptr;
  SOFTGPU_TRY(find_needs(call, function, needs));
  if (!function->module->has_ptx) return unmodelled("the parameters of a kernel that nvcc has compiled");
  if (index >= needs->parameters.size()) return CUDA_ERROR_INVALID_VALUE;
  answer(size, needs->parameters[index].size);
  return answer(offset, needs->parameters[index].offset);
}

SOFTGPU_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, int* blocks, CUfunction function, int threads,
               std::size_t shared_bytes) {
  const Needs* needs = nullptr;
  SOFTGPU_TRY(find_needs(Call(), function, needs));
  if (threads <= 0) return CUDA_ERROR_INVALID_VALUE;
  return answer(blocks, blocks_on_a_multiprocessor(*needs, static_cast<std::size_t>(threads), shared_bytes));
}

SOFTGPU_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, int* blocks, CUfunction function,
               int threads, std::size_t shared_bytes, unsigned /*flags*/) {
  return driver_cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}

SOFTGPU_DRIVER(cuOccupancyMaxPotentialBlockSize, int* grid_size, int* block_size, CUfunction function,
               CUoccupancyB2DSize shared_bytes_for, std::size_t shared_bytes, int most_threads) {
  const Needs* needs = nullptr;
  SOFTGPU_TRY(find_needs(Call(), function, needs));
  const std::size_t limit =
      most_threads > 0 ? std::min<std::size_t>(most_threads, needs->most_threads) : needs->most_threads;
  std::size_t best_threads = 0;
  std::size_t best_blocks = 0;
  for (std::size_t threads = limit; threads > 0; threads = (threads - 1) / kThreadsOfWarp * kThreadsOfWarp) {
    if (shared_bytes_for != nullptr) shared_bytes = shared_bytes_for(static_cast<int>(threads));
    const std::size_t blocks = blocks_on_a_multiprocessor(*needs, threads, shared_bytes);
    if (blocks * threads <= best_blocks * best_threads) continue;
    best_threads = threads;
    best_blocks = blocks;
  }
  SOFTGPU_TRY(answer(grid_size, best_blocks * kMultiprocessors));
  return answer(block_size, best_threads);
}

}  // namespace softgpu
