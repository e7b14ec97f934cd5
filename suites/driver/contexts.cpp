#include "suites/driver/fixtures.h"

namespace gamut::driver {
namespace {

bool primary_is_active() {
  unsigned flags = 0;
  int active = 0;
  OK(cuDevicePrimaryCtxGetState(0, &flags, &active));
  return active != 0;
}

CUresult try_to_allocate() {
  CUdeviceptr pointer = 0;
  return cuMemAlloc(&pointer, kSmall);
}

CUresult look_up(CUdeviceptr pointer) {
  unsigned type = 0;
  return cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, pointer);
}

void add_primary_rules(const Family& primary) {
  primary.add("active_once_retained", "It is inactive until it is retained.", api("cuDevicePrimaryCtxRetain"),
              [] {
                OK(cuInit(0));
                HOLDS(!primary_is_active());
                start();
                HOLDS(primary_is_active());
              });
  primary.add("not_made_current", "Retaining it does not make it current.", api("cuDevicePrimaryCtxRetain"),
              [] {
                CUcontext context = nullptr;
                OK(cuInit(0));
                OK(cuDevicePrimaryCtxRetain(&context, 0));
                HOLDS(current_context() == nullptr);
              });
  primary.add("one_per_device", "All threads get the same one.", api("Primary Context Management"), [] {
    CUcontext context = start();
    on_thread([&] { HOLDS(start() == context); });
  });
  primary.add("counted", "It is reset by the last release, and no sooner.", api("cuDevicePrimaryCtxRelease"),
              [] {
                start();
                start();
                OK(cuDevicePrimaryCtxRelease(0));
                HOLDS(primary_is_active());
                OK(cuDevicePrimaryCtxRelease(0));
                HOLDS(!primary_is_active());
              });
  primary.add("release_unretained", "Releasing it without a retain gives 201.",
              api("cuDevicePrimaryCtxRelease"), [] {
                OK(cuInit(0));
                GIVES(CUDA_ERROR_INVALID_CONTEXT, cuDevicePrimaryCtxRelease(0));
              });
  primary.add("stays_current_when_released", "The last release leaves it current, and calls give 709.",
              api("cuDevicePrimaryCtxRelease, CUresult"), [] {
                CUcontext context = start();
                OK(cuDevicePrimaryCtxRelease(0));
                HOLDS(current_context() == context);
                GIVES(CUDA_ERROR_CONTEXT_IS_DESTROYED, try_to_allocate());
              });
  primary.add("reset_frees_memory", "A reset frees its allocations.", api("cuDevicePrimaryCtxReset"), [] {
    start();
    const CUdeviceptr pointer = allocate(kLarge);
    OK(cuDevicePrimaryCtxReset(0));
    start();
    GIVES(CUDA_ERROR_INVALID_VALUE, look_up(pointer));
  });
  primary.add("reset_keeps_count", "A reset does not release it.", api("cuDevicePrimaryCtxReset"), [] {
    start();
    OK(cuDevicePrimaryCtxReset(0));
    OK(cuDevicePrimaryCtxRelease(0));
  });
}

void add_current_rules(const Family& context) {
  context.add("needed_to_allocate", "Without a current context, allocation gives 201.", api("CUresult"), [] {
    OK(cuInit(0));
    GIVES(CUDA_ERROR_INVALID_CONTEXT, try_to_allocate());
  });
  context.add("per_thread", "A new thread has no context: copies, streams and events give 201.",
              api("cuCtxSetCurrent, CUresult"), [] {
                start();
                const CUdeviceptr pointer = allocate();
                on_thread([&] {
                  char byte = 0;
                  CUstream stream = nullptr;
                  CUevent event = nullptr;
                  HOLDS(current_context() == nullptr);
                  GIVES(CUDA_ERROR_INVALID_CONTEXT, cuMemcpyDtoH(&byte, pointer, 1));
                  GIVES(CUDA_ERROR_INVALID_CONTEXT, cuStreamCreate(&stream, 0));
                  GIVES(CUDA_ERROR_INVALID_CONTEXT, cuEventCreate(&event, 0));
                });
              });
  context.add(
      "not_needed_for_pointers", "A thread with no context can ask which one a pointer has.", kAssumed, [] {
        CUcontext owner = start();
        const CUdeviceptr pointer = allocate();
        on_thread([&] { HOLDS(attribute<CUcontext>(CU_POINTER_ATTRIBUTE_CONTEXT, pointer) == owner); });
      });
  context.add(
      "needed_for_address_range", "There cuMemGetAddressRange gives 201.", api("cuMemGetAddressRange"), [] {
        start();
        const CUdeviceptr pointer = allocate();
        std::size_t size = 0;
        on_thread([&] { GIVES(CUDA_ERROR_INVALID_CONTEXT, cuMemGetAddressRange(nullptr, &size, pointer)); });
      });
  context.add("shared_by_threads", "Threads can have the same one current.", api("cuCtxSetCurrent"), [] {
    CUcontext shared = create_context();
    const CUdeviceptr pointer = filled(1);
    on_thread([&] {
      OK(cuCtxSetCurrent(shared));
      fill(pointer, 2);
    });
    HOLDS(holds(pointer, 2));
  });
  context.add("create_pushes", "A created one goes on top of the thread's stack.", api("cuCtxCreate"), [] {
    CUcontext below = start();
    CUcontext created = create_context();
    CUcontext popped = nullptr;
    OK(cuCtxPopCurrent(&popped));
    HOLDS(popped == created && created != below && current_context() == below);
  });
  context.add("set_replaces_top", "cuCtxSetCurrent replaces the top of the stack, and pops it if given null.",
              api("cuCtxSetCurrent"), [] {
                CUcontext below = start();
                create_context();
                OK(cuCtxSetCurrent(below));
                OK(cuCtxSetCurrent(nullptr));
                HOLDS(current_context() == below);
                OK(cuCtxSetCurrent(nullptr));
                HOLDS(current_context() == nullptr);
              });
  context.add("push_of_null", "Pushing null fails, so a pop after it takes the thread's own context.",
              kAssumed, [] {
                CUcontext popped = nullptr;
                CUcontext own = start();
                HOLDS(cuCtxPushCurrent(nullptr) != CUDA_SUCCESS);
                OK(cuCtxPopCurrent(&popped));
                HOLDS(popped == own);
              });
  context.add("pop_of_none", "Popping an empty stack gives 201.", api("cuCtxPopCurrent"), [] {
    CUcontext popped = nullptr;
    OK(cuInit(0));
    GIVES(CUDA_ERROR_INVALID_CONTEXT, cuCtxPopCurrent(&popped));
  });
  context.add("destroy_pops", "Destroying the current one pops it.", api("cuCtxDestroy"), [] {
    CUcontext below = start();
    OK(cuCtxDestroy(create_context()));
    HOLDS(current_context() == below);
  });
  context.add("destroyed_elsewhere", "One that another thread destroys stays current, and calls give 709.",
              api("cuCtxDestroy"), [] {
                CUcontext doomed = create_context();
                on_thread([&] { OK(cuCtxDestroy(doomed)); });
                GIVES(CUDA_ERROR_CONTEXT_IS_DESTROYED, try_to_allocate());
              });
  context.add("destroy_frees_memory", "Destroying one frees its allocations, and no other's.",
              api("cuCtxDestroy"), [] {
                start();
                const CUdeviceptr kept = filled(3);
                CUcontext doomed = create_context();
                const CUdeviceptr lost = allocate(kLarge);
                OK(cuCtxDestroy(doomed));
                GIVES(CUDA_ERROR_INVALID_VALUE, look_up(lost));
                HOLDS(holds(kept, 3));
              });
  context
      .add("knows_its_device", "cuCtxGetDevice follows the current one.", api("cuCtxGetDevice"),
           [] {
             CUdevice device = -1;
             start(0);
             create_context(1);
             OK(cuCtxGetDevice(&device));
             HOLDS(device == 1);
           })
      .needs_two_gpus();
}

}  // namespace

void add_context_rules(std::vector<Rule>& rules) {
  add_primary_rules({rules, "primary_context"});
  add_current_rules({rules, "context"});
}

}  // namespace gamut::driver
