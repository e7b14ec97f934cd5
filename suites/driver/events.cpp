#include "suites/driver/fixtures.h"
#include "suites/driver/peer.h"

namespace gamut::driver {
namespace {

CUevent recorded(CUstream stream, unsigned flags = CU_EVENT_DISABLE_TIMING) {
  CUevent event = new_event(flags);
  OK(cuEventRecord(event, stream));
  return event;
}

// Sends the handle of an event that is recorded behind a closed gate.
Gate offer_held_event(const Link& link) {
  start();
  CUevent event = new_event(CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING);
  CUipcEventHandle handle{};
  OK(cuIpcGetEventHandle(&handle, event));
  link.send(handle);
  link.meet();
  CUstream stream = new_stream();
  const Gate gate(stream);
  OK(cuEventRecord(event, stream));
  link.meet();
  return gate;
}

CUevent open_held_event(const Link& link) {
  start();
  CUevent event = nullptr;
  OK(cuIpcOpenEventHandle(&event, link.receive<CUipcEventHandle>()));
  link.meet();
  link.meet();
  return event;
}

void open_gate_when_told(const Link& link) {
  const Gate gate = offer_held_event(link);
  link.meet();
  gate.open();
}

void add_local_rules(const Family& event) {
  event.add("unrecorded", "An event that was never recorded is complete.", api("cuEventRecord"), [] {
    start();
    OK(cuEventQuery(new_event()));
    OK(cuEventSynchronize(new_event()));
  });
  event.add("query", "A query gives 600 until the work before the record has finished.", api("cuEventQuery"),
            [] {
              start();
              CUstream stream = new_stream();
              const Gate gate(stream);
              CUevent after = recorded(stream);
              for (int i = 0; i < 50; ++i) GIVES(CUDA_ERROR_NOT_READY, cuEventQuery(after));
              gate.open();
              HOLDS(comes_true([&] { return cuEventQuery(after) == CUDA_SUCCESS; }) && gate.was_passed());
            });
  event.add("covers_only_earlier_work",
            "Waiting for it waits for the work before the record, and for none after.",
            api("cuEventSynchronize"), [] {
              start();
              CUstream stream = new_stream();
              const Gate before(stream, Gate::kBriefly);
              CUevent between = recorded(stream);
              const Gate after(stream);
              OK(cuEventSynchronize(between));
              HOLDS(before.was_passed() && !after.was_passed());
            });
  event.add("last_record_counts", "Recording it again replaces what it stood for.", api("cuEventRecord"), [] {
    start();
    CUstream held = new_stream();
    CUstream idle = new_stream();
    const Gate gate(held);
    CUevent again = recorded(held);
    OK(cuEventRecord(again, idle));
    OK(cuEventSynchronize(again));
    HOLDS(!gate.was_passed());
  });
  event.add("stream_waits", "A stream waits for the record that was last when it was told to.",
            api("cuStreamWaitEvent, cuEventRecord"), [] {
              start();
              CUstream held = new_stream();
              CUstream waiting = new_stream();
              CUstream idle = new_stream();
              const Gate gate(held);
              CUevent after = recorded(held);
              OK(cuStreamWaitEvent(waiting, after, 0));
              OK(cuEventRecord(after, idle));
              recorded(waiting);
              HOLDS(stays_busy(waiting));
              gate.open();
              OK(cuStreamSynchronize(waiting));
              HOLDS(gate.was_passed());
            });
  event.add("destroyed_while_awaited", "Destroying it returns at once, and a wait for it still holds.",
            api("cuEventDestroy"), [] {
              start();
              CUstream held = new_stream();
              CUstream waiting = new_stream();
              const Gate gate(held);
              CUevent doomed = recorded(held);
              OK(cuStreamWaitEvent(waiting, doomed, 0));
              OK(cuEventDestroy(doomed));
              recorded(waiting);
              HOLDS(stays_busy(waiting));
            });
  event.add("other_context", "Recording it in another context's stream gives 400.", api("cuEventRecord"), [] {
    start();
    CUevent foreign = new_event();
    create_context();
    GIVES(CUDA_ERROR_INVALID_HANDLE, cuEventRecord(foreign, new_stream()));
  });
  event.add("awaited_across_contexts", "Another context's stream can wait for it.", api("cuStreamWaitEvent"),
            [] {
              CUcontext first = start();
              CUcontext second = create_context();
              CUstream waiting = new_stream();
              OK(cuCtxSetCurrent(first));
              const Gate gate(nullptr, Gate::kBriefly);
              CUevent after = recorded(nullptr);
              OK(cuCtxSetCurrent(second));
              OK(cuStreamWaitEvent(waiting, after, 0));
              OK(cuEventSynchronize(recorded(waiting)));
              HOLDS(gate.was_passed());
            });
  event.add("elapsed_time",
            "The time between two gives 600 until both are complete, and then covers the work between.",
            api("cuEventElapsedTime"), [] {
              float milliseconds = 0;
              start();
              CUstream stream = new_stream();
              CUevent first = recorded(stream, CU_EVENT_DEFAULT);
              const Gate held(stream);
              const Gate brief(stream, Gate::kBriefly);
              CUevent second = recorded(stream, CU_EVENT_DEFAULT);
              GIVES(CUDA_ERROR_NOT_READY, cuEventElapsedTime(&milliseconds, first, second));
              held.open();
              OK(cuEventSynchronize(second));
              OK(cuEventElapsedTime(&milliseconds, first, second));
              HOLDS(milliseconds >= Gate::kBriefly.count() / 2.0);
            });
  event.add("untimed", "It gives 400 for events without timing.", api("cuEventElapsedTime"), [] {
    float milliseconds = 0;
    start();
    GIVES(CUDA_ERROR_INVALID_HANDLE, cuEventElapsedTime(&milliseconds, recorded(nullptr), recorded(nullptr)));
  });
}

void add_shared_rules(const Family& event) {
  event.add("needs_no_timing", "An interprocess event cannot have timing.", api("cuEventCreate"), [] {
    CUevent timed = nullptr;
    start();
    GIVES(CUDA_ERROR_INVALID_VALUE, cuEventCreate(&timed, CU_EVENT_INTERPROCESS));
  });
  event.add("needs_the_flag", "Any other event has no handle.", api("cuIpcGetEventHandle"), [] {
    CUipcEventHandle handle{};
    start();
    HOLDS(cuIpcGetEventHandle(&handle, new_event()) != CUDA_SUCCESS);
  });
  event.add("query", "A peer's query follows the owner's record.", api("cuIpcOpenEventHandle"), [] {
    with_peer(open_gate_when_told, [](const Link& link) {
      CUevent opened = open_held_event(link);
      for (int i = 0; i < 50; ++i) GIVES(CUDA_ERROR_NOT_READY, cuEventQuery(opened));
      link.meet();
      HOLDS(comes_true([&] { return cuEventQuery(opened) == CUDA_SUCCESS; }));
    });
  });
  event.add("stream_waits", "A peer's stream waits for the owner's record.", api("cuIpcGetEventHandle"), [] {
    with_peer(open_gate_when_told, [](const Link& link) {
      CUevent opened = open_held_event(link);
      CUstream waiting = new_stream();
      OK(cuStreamWaitEvent(waiting, opened, 0));
      recorded(waiting);
      HOLDS(stays_busy(waiting));
      link.meet();
      OK(cuStreamSynchronize(waiting));
    });
  });
}

}  // namespace

void add_event_rules(std::vector<Rule>& rules) {
  add_local_rules({rules, "event"});
  add_shared_rules({rules, "ipc_event"});
}

}  // namespace gamut::driver
