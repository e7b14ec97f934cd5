// From a stream handle to a queue, and what CUDA orders between queues without being asked.
#pragma once

#include "driver/state.h"

namespace softgpu {

// Also checks the stream's context.
CUresult find_queue(const Call& call, CUstream stream, QueuePtr& queue);

// What new work in this queue would come after. The legacy stream and the blocking streams of a context wait
// for one another.
Marks predecessors(const Call& call, const QueuePtr& queue);

// Before the work runs, what it touches is checked to be still there; `what` names it in a complaint.
Mark enqueue(const Call& call, const QueuePtr& queue, Work work, const char* what = "");

// Waits as the program's own synchronizing calls do, and returns the context's error.
CUresult synchronize(const Call& call, const Marks& marks, CUcontext context);

// Waits for no more than the work that may touch this allocation.
void finish_work_on(const Call& call, const Allocation& allocation);

// Waits for the calls without "Async" that returned early, on this allocation or, if it is null, on any.
void finish_synchronous_work(const Call& call, const Allocation* allocation);

}  // namespace softgpu
