// Streams, and the program's own functions in them.
#include <algorithm>

#include "driver/streams.h"

namespace softgpu {
namespace {

constexpr int kHighestPriority = -5;

// Unlike new work, a wait for a blocking stream does not wait for the legacy stream.
Marks work_of(const Call& call, const QueuePtr& queue) {
  if (queue->order == Queue::Order::legacy) return predecessors(call, queue);
  return call.schedule().ends([&](const Queue& other) { return &other == queue.get(); });
}

// `callback` is called with the context's error.
CUresult enqueue_callback(CUstream stream, std::function<void(CUresult)> callback) {
  const Call call;
  QueuePtr queue;
  SOFTGPU_TRY(find_queue(call, stream, queue));
  Work work;
  work.is_callback = true;
  work.unlocked = [context = queue->context, callback = std::move(callback)]() mutable {
    const CUresult status = Call().needs_context(context);
    this_thread().in_callback = true;
    callback(status);
    this_thread().in_callback = false;
  };
  enqueue(call, queue, std::move(work));
  return CUDA_SUCCESS;
}

}  // namespace

SOFTGPU_DRIVER(cuStreamCreateWithPriority, CUstream* stream, unsigned flags, int priority) {
  const Call call;
  SOFTGPU_TRY(call.needs_context());
  if (stream == nullptr || flags > CU_STREAM_NON_BLOCKING) return CUDA_ERROR_INVALID_VALUE;
  auto created = std::make_unique<CUstream_st>();
  created->queue = std::make_shared<Queue>(
      call.context(), flags == CU_STREAM_NON_BLOCKING ? Queue::Order::independent : Queue::Order::blocking);
  created->priority = std::clamp(priority, kHighestPriority, 0);
  *stream = created.get();
  call.machine().streams[*stream] = std::move(created);
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuStreamCreate, CUstream* stream, unsigned flags) {
  return driver_cuStreamCreateWithPriority(stream, flags, 0);
}

SOFTGPU_DRIVER(cuStreamDestroy_v2, CUstream stream) {
  const Call call;
  SOFTGPU_TRY(call.needs_init());
  return call.machine().streams.erase(stream) != 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

SOFTGPU_DRIVER(cuCtxGetStreamPriorityRange, int* lowest, int* highest) {
  SOFTGPU_TRY(Call().needs_context());
  answer(lowest, 0);
  answer(highest, kHighestPriority);
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuStreamGetPriority, CUstream stream, int* priority) {
  const Call call;
  QueuePtr queue;
  SOFTGPU_TRY(find_queue(call, stream, queue));
  return answer(priority, call.machine().streams.count(stream) != 0 ? stream->priority : 0);
}
SOFTGPU_PER_THREAD(cuStreamGetPriority, ptsz)

SOFTGPU_DRIVER(cuStreamGetFlags, CUstream stream, unsigned* flags) {
  const Call call;
  QueuePtr queue;
  SOFTGPU_TRY(find_queue(call, stream, queue));
  return answer(flags,
                queue->order == Queue::Order::independent ? CU_STREAM_NON_BLOCKING : CU_STREAM_DEFAULT);
}
SOFTGPU_PER_THREAD(cuStreamGetFlags, ptsz)

SOFTGPU_DRIVER(cuStreamGetCtx, CUstream stream, CUcontext* context) {
  const Call call;
  QueuePtr queue;
  SOFTGPU_TRY(find_queue(call, stream, queue));
  return answer(context, queue->context);
}
SOFTGPU_PER_THREAD(cuStreamGetCtx, ptsz)

// softgpu cannot capture a stream into a graph, so no stream is ever capturing.
SOFTGPU_DRIVER(cuStreamIsCapturing, CUstream stream, int* status) {
  const Call call;
  QueuePtr queue;
  SOFTGPU_TRY(find_queue(call, stream, queue));
  return answer(status, CU_STREAM_CAPTURE_STATUS_NONE);
}
SOFTGPU_PER_THREAD(cuStreamIsCapturing, ptsz)

SOFTGPU_DRIVER(cuStreamQuery, CUstream stream) {
  const Call call;
  QueuePtr queue;
  SOFTGPU_TRY(find_queue(call, stream, queue));
  return call.schedule().query(work_of(call, queue)) ? queue->context->sticky_error : CUDA_ERROR_NOT_READY;
}
SOFTGPU_PER_THREAD(cuStreamQuery, ptsz)

SOFTGPU_DRIVER(cuStreamSynchronize, CUstream stream) {
  const Call call;
  QueuePtr queue;
  SOFTGPU_TRY(find_queue(call, stream, queue));
  return synchronize(call, work_of(call, queue), queue->context);
}
SOFTGPU_PER_THREAD(cuStreamSynchronize, ptsz)

SOFTGPU_DRIVER(cuStreamAddCallback, CUstream stream, CUstreamCallback callback, void* argument,
               unsigned flags) {
  if (callback == nullptr || flags != 0) return CUDA_ERROR_INVALID_VALUE;
  return enqueue_callback(stream, [=](CUresult status) { callback(stream, status, argument); });
}
SOFTGPU_PER_THREAD(cuStreamAddCallback, ptsz)

SOFTGPU_DRIVER(cuLaunchHostFunc, CUstream stream, CUhostFn function, void* argument) {
  if (function == nullptr) return CUDA_ERROR_INVALID_VALUE;
  return enqueue_callback(stream, [=](CUresult status) {
    if (status == CUDA_SUCCESS) function(argument);
  });
}
SOFTGPU_PER_THREAD(cuLaunchHostFunc, ptsz)

}  // namespace softgpu
