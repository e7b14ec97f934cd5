// Events, within a process and between processes.
#include <algorithm>
#include <cstring>

#include "driver/sharing.h"
#include "driver/streams.h"

namespace softgpu {
namespace {

// An interprocess event, in memory that the processes share. Its records are numbered from 1.
struct SharedEvent {
  std::atomic<std::uint64_t> recorded;
  std::atomic<std::uint64_t> completed;
  std::atomic<std::uint64_t> awaited;
};

struct ExportedEvent {
  FileName file;
  std::uint64_t offset;
};

std::shared_ptr<SharedEvent> shared_part(const CUevent_st& event) {
  return {event.shared.bytes, reinterpret_cast<SharedEvent*>(event.shared.bytes.get())};
}

void raise_to(std::atomic<std::uint64_t>& counter, std::uint64_t value) {
  for (std::uint64_t seen = counter; seen < value && !counter.compare_exchange_weak(seen, value);) {
  }
}

CUresult needs_event(const Call& call, CUevent event) {
  SOFTGPU_TRY(call.needs_init());
  return call.machine().events.count(event) != 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUevent add_event(const Call& call, unsigned flags, Backing shared) {
  auto event = std::make_unique<CUevent_st>();
  event->context = call.context();
  event->flags = flags;
  event->shared = std::move(shared);
  CUevent handle = event.get();
  call.machine().events[handle] = std::move(event);
  return handle;
}

// Returns the work that a wait for the event waits for. If another process recorded the event last, that is
// one piece of work which cannot start until that process reaches the record.
Marks captured_by(const Call& call, CUevent event) {
  const auto shared = shared_part(*event);
  const std::uint64_t record = shared ? shared->recorded.load() : 0;
  if (record > event->captured_record) {
    Work wait;
    wait.may_start = [shared, record] {
      raise_to(shared->awaited, record);
      return shared->completed >= record;
    };
    event->captured_record = record;
    event->captured.clear();
    if (shared->completed < record)
      event->captured = {call.schedule().submit(std::make_shared<Queue>(nullptr, Queue::Order::independent),
                                                std::move(wait))};
  }
  return event->captured;
}

}  // namespace

SOFTGPU_DRIVER(cuEventCreate, CUevent* event, unsigned flags) {
  constexpr unsigned kKnownFlags = CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS;
  const Call call;
  SOFTGPU_TRY(call.needs_context());
  const bool is_shared = (flags & CU_EVENT_INTERPROCESS) != 0;
  if (event == nullptr || (flags & ~kKnownFlags) != 0 ||
      (is_shared && (flags & CU_EVENT_DISABLE_TIMING) == 0))
    return CUDA_ERROR_INVALID_VALUE;
  const auto shared = is_shared ? call.machine().file.allocate(sizeof(SharedEvent)) : Backing();
  return shared ? answer(event, add_event(call, flags, *shared)) : CUDA_ERROR_OUT_OF_MEMORY;
}

SOFTGPU_DRIVER(cuEventDestroy_v2, CUevent event) {
  const Call call;
  SOFTGPU_TRY(needs_event(call, event));
  call.machine().events.erase(event);
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuEventRecord, CUevent event, CUstream stream) {
  const Call call;
  QueuePtr queue;
  SOFTGPU_TRY(find_queue(call, stream, queue));
  SOFTGPU_TRY(needs_event(call, event));
  if (event->context != queue->context) return CUDA_ERROR_INVALID_HANDLE;
  event->completed_at = std::make_shared<Clock::time_point>();
  const auto shared = shared_part(*event);
  const std::uint64_t record = event->captured_record = shared ? ++shared->recorded : 0;
  Work work;
  work.locked = [shared, record, completed_at = event->completed_at] {
    *completed_at = Clock::now();
    if (shared) raise_to(shared->completed, record);
  };
  if (shared) work.is_awaited = [shared, record] { return shared->awaited >= record; };
  event->captured.clear();
  if (predecessors(call, queue).empty()) {
    work.locked();
  } else {
    event->captured.push_back(enqueue(call, queue, std::move(work)));
  }
  return CUDA_SUCCESS;
}
SOFTGPU_PER_THREAD(cuEventRecord, ptsz)

SOFTGPU_DRIVER(cuEventRecordWithFlags, CUevent event, CUstream stream, unsigned flags) {
  return flags != 0 ? CUDA_ERROR_INVALID_VALUE : driver_cuEventRecord(event, stream);
}
SOFTGPU_PER_THREAD(cuEventRecordWithFlags, ptsz)

SOFTGPU_DRIVER(cuEventQuery, CUevent event) {
  const Call call;
  SOFTGPU_TRY(needs_event(call, event));
  CUcontext context = event->context;
  return call.schedule().query(captured_by(call, event)) ? context->sticky_error : CUDA_ERROR_NOT_READY;
}

SOFTGPU_DRIVER(cuEventSynchronize, CUevent event) {
  const Call call;
  SOFTGPU_TRY(needs_event(call, event));
  return synchronize(call, captured_by(call, event), event->context);
}

SOFTGPU_DRIVER(cuStreamWaitEvent, CUstream stream, CUevent event, unsigned flags) {
  const Call call;
  QueuePtr queue;
  SOFTGPU_TRY(find_queue(call, stream, queue));
  SOFTGPU_TRY(needs_event(call, event));
  if (flags != 0) return CUDA_ERROR_INVALID_VALUE;
  Work work;
  work.after = captured_by(call, event);
  enqueue(call, queue, std::move(work));
  return CUDA_SUCCESS;
}
SOFTGPU_PER_THREAD(cuStreamWaitEvent, ptsz)

SOFTGPU_DRIVER(cuEventElapsedTime_v2, float* milliseconds, CUevent start, CUevent end) {
  const Call call;
  for (CUevent event : {start, end}) {
    SOFTGPU_TRY(needs_event(call, event));
    if (!event->completed_at || (event->flags & CU_EVENT_DISABLE_TIMING) != 0)
      return CUDA_ERROR_INVALID_HANDLE;
  }
  for (CUevent event : {start, end}) {
    if (!event->captured.empty() && !event->captured[0].reached()) return CUDA_ERROR_NOT_READY;
  }
  return answer(milliseconds,
                std::chrono::duration<float, std::milli>(*end->completed_at - *start->completed_at).count());
}

SOFTGPU_DRIVER(cuEventElapsedTime, float* milliseconds, CUevent start, CUevent end) {
  return driver_cuEventElapsedTime_v2(milliseconds, start, end);
}

SOFTGPU_DRIVER(cuIpcGetEventHandle, CUipcEventHandle* handle, CUevent event) {
  const Call call;
  SOFTGPU_TRY(needs_event(call, event));
  if (handle == nullptr || (event->flags & CU_EVENT_INTERPROCESS) == 0) return CUDA_ERROR_INVALID_VALUE;
  const ExportedEvent exported{call.machine().file.name(), event->shared.offset};
  *handle = {};
  std::memcpy(handle->reserved, &exported, sizeof exported);
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuIpcOpenEventHandle, CUevent* event, CUipcEventHandle handle) {
  const Call call;
  SOFTGPU_TRY(call.needs_context());
  if (event == nullptr) return CUDA_ERROR_INVALID_VALUE;
  ExportedEvent exported{};
  std::memcpy(&exported, handle.reserved, sizeof exported);
  std::shared_ptr<PeerFile> owner;
  SOFTGPU_TRY(open_owner(call, exported.file, owner));
  const auto shared = owner->map(exported.offset, sizeof(SharedEvent));
  return shared ? answer(event, add_event(call, CU_EVENT_DISABLE_TIMING, *shared))
                : CUDA_ERROR_INVALID_HANDLE;
}

}  // namespace softgpu
