#include "driver/streams.h"

#include <algorithm>

#include "driver/memory.h"

namespace softgpu {
namespace {

bool touches(const Work& work, const Allocation& allocation) {
  return std::any_of(work.touches.begin(), work.touches.end(),
                     [&](const AllocationPtr& touched) { return touched.get() == &allocation; });
}

Marks implied_predecessors(const Call& call, const Queue& queue) {
  if (queue.order == Queue::Order::independent) return {};
  const auto other_order =
      queue.order == Queue::Order::legacy ? Queue::Order::blocking : Queue::Order::legacy;
  return call.schedule().ends(
      [&](const Queue& other) { return other.context == queue.context && other.order == other_order; });
}

}  // namespace

CUresult find_queue(const Call& call, CUstream stream, QueuePtr& queue) {
  if (stream == nullptr) stream = this_thread().per_thread_default ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
  if (stream != CU_STREAM_LEGACY && stream != CU_STREAM_PER_THREAD) {
    SOFTGPU_TRY(call.needs_init());
    if (call.machine().streams.count(stream) == 0) return CUDA_ERROR_INVALID_HANDLE;
    queue = stream->queue;
    return queue->context->sticky_error;
  }
  SOFTGPU_TRY(call.needs_context());
  QueuePtr& own = stream == CU_STREAM_LEGACY ? call.context()->legacy_queue
                                             : this_thread().per_thread_queues[call.context()->id];
  if (!own)
    own = std::make_shared<Queue>(call.context(),
                                  stream == CU_STREAM_LEGACY ? Queue::Order::legacy : Queue::Order::blocking);
  queue = own;
  return CUDA_SUCCESS;
}

Marks predecessors(const Call& call, const QueuePtr& queue) {
  Marks marks = implied_predecessors(call, *queue);
  for (Mark& own : call.schedule().ends([&](const Queue& other) { return &other == queue.get(); }))
    marks.push_back(std::move(own));
  return marks;
}

Mark enqueue(const Call& call, const QueuePtr& queue, Work work, const char* what) {
  for (Mark& mark : implied_predecessors(call, *queue)) work.after.push_back(std::move(mark));
  if (!work.touches.empty()) {
    work.locked = [what, touched = work.touches, rest = std::move(work.locked)] {
      for (const AllocationPtr& allocation : touched) check_usable(*allocation, what);
      if (rest) rest();
    };
  }
  return call.schedule().submit(queue, std::move(work));
}

CUresult synchronize(const Call& call, const Marks& marks, CUcontext context) {
  call.schedule().finish(marks);
  for (const auto& [handle, pool] : call.machine().pools) {
    if (pool->heap) pool->heap->trim(pool->release_threshold);
  }
  return context->sticky_error;
}

void finish_work_on(const Call& call, const Allocation& allocation) {
  call.schedule().finish(
      call.schedule().last_of([&](const Work& work) { return work.is_kernel || touches(work, allocation); }));
}

void finish_synchronous_work(const Call& call, const Allocation* allocation) {
  call.schedule().finish(call.schedule().last_of([&](const Work& work) {
    return work.is_synchronous && (allocation == nullptr || touches(work, *allocation));
  }));
}

}  // namespace softgpu
