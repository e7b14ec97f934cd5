// Finding the queue behind a stream handle, and the order that CUDA imposes between queues by itself.
#pragma once

#include "driver/state.h"

namespace softgpu {

// This also checks the stream's context.
CUresult find_queue(const Call& call, CUstream stream, QueuePtr& queue);

// Returns the work that new work in this queue would follow. The legacy stream and the blocking streams of a
// context wait for one another.
Marks predecessors(const Call& call, const QueuePtr& queue);

// Just before the work runs, softgpu checks that its memory still exists. `what` names the work if it does
// not.
Mark enqueue(const Call& call, const QueuePtr& queue, Work work, const char* what = "");

// Waits as the program's own synchronizing calls do, and returns the context's error.
CUresult synchronize(const Call& call, const Marks& marks, CUcontext context);

// Waits for no more than the work that may touch this allocation.
void finish_work_on(const Call& call, const Allocation& allocation);

// Waits for the calls without "Async" that returned early, on this allocation or, if it is null, on any.
void finish_synchronous_work(const Call& call, const Allocation* allocation);

}  // namespace softgpu
