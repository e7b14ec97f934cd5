// Initialization, several devices, and access between them.
#include "suites/driver/fixtures.h"
#include "suites/driver/peer.h"

namespace gamut::driver {
namespace {

using BusId = std::array<char, 32>;

int device_count() {
  int count = 0;
  OK(cuInit(0));
  OK(cuDeviceGetCount(&count));
  return count;
}

BusId bus_id(int device) {
  BusId id{};
  OK(cuInit(0));
  OK(cuDeviceGetPCIBusId(id.data(), id.size(), device));
  return id;
}

void add_init_rules(const Family& init) {
  init.add("needed", "Before cuInit, calls fail with 3.", api("cuInit"), [] {
    int count = 0;
    GIVES(CUDA_ERROR_NOT_INITIALIZED, cuDeviceGetCount(&count));
  });
  init.add("flags", "cuInit takes no flags.", api("cuInit"),
           [] { GIVES(CUDA_ERROR_INVALID_VALUE, cuInit(1)); });
  init.add("makes_no_context", "cuInit may be repeated, and makes no context current.", kAssumed, [] {
    OK(cuInit(0));
    OK(cuInit(0));
    HOLDS(current_context() == nullptr);
  });
  init.add("forked_child", "A child that is forked after cuInit gets 3.", kAssumed, [] {
    start();
    HOLDS(wait_for(start_process([] { GIVES(CUDA_ERROR_NOT_INITIALIZED, cuInit(0)); })) == 0);
  });
  init.add("error_names", "A known error has its name, and an unknown one is refused.", api("cuGetErrorName"),
           [] {
             const char* name = nullptr;
             OK(cuGetErrorName(CUDA_ERROR_INVALID_CONTEXT, &name));
             HOLDS(name == std::string("CUDA_ERROR_INVALID_CONTEXT"));
             GIVES(CUDA_ERROR_INVALID_VALUE, cuGetErrorName(static_cast<CUresult>(998), &name));
             HOLDS(name == nullptr);
           });
}

void add_visibility_rules(const Family& devices) {
  devices.add("ordinal_range", "An ordinal past the last gives 101.", api("cuDeviceGet"), [] {
    CUdevice device = 0;
    const int count = device_count();
    OK(cuDeviceGet(&device, count - 1));
    GIVES(CUDA_ERROR_INVALID_DEVICE, cuDeviceGet(&device, count));
  });
  devices.add("bus_id", "A device is found again by its PCI address.", api("cuDeviceGetByPCIBusId"), [] {
    CUdevice device = -1;
    OK(cuDeviceGetByPCIBusId(&device, bus_id(device_count() - 1).data()));
    HOLDS(device == device_count() - 1);
  });
  devices.add("none_visible", "With CUDA_VISIBLE_DEVICES empty, cuInit gives 100.", kAssumed, [] {
    set_visible_devices("");
    GIVES(CUDA_ERROR_NO_DEVICE, cuInit(0));
  });
  devices.add("list_ends_at_bad_entry", "Only the devices before a bad entry are visible.",
              guide("Environment Variables"), [] {
                set_visible_devices(visible_device(0) + ",-1," + visible_device(1));
                HOLDS(device_count() == 1);
              });
  devices
      .add("list_gives_order", "Ordinals follow the order of CUDA_VISIBLE_DEVICES.",
           guide("Environment Variables"),
           [] {
             with_peer([](const Link& link) { link.send(bus_id(1)); },
                       [](const Link& link) {
                         set_visible_devices(visible_device(1) + "," + visible_device(0));
                         HOLDS(bus_id(0) == link.receive<BusId>());
                       });
           })
      .needs_two_gpus();
  devices.add("list_is_read_once", "Changing CUDA_VISIBLE_DEVICES after cuInit changes nothing.", kAssumed,
              [] {
                const int before = device_count();
                set_visible_devices("");
                HOLDS(device_count() == before);
              });
  devices
      .add("memory_is_separate", "An allocation uses up its own device's memory only.", api("cuMemGetInfo"),
           [] {
             start(1);
             CUcontext first = start(0);
             const std::size_t before = free_bytes();
             start(1);
             HOLDS(attribute<int>(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, allocate(kLarge)) == 1);
             OK(cuCtxSetCurrent(first));
             HOLDS(free_bytes() + kLarge > before);
           })
      .needs_two_gpus();
}

void add_peer_rules(const Family& peer) {
  peer.add("not_to_itself", "A device is not its own peer.", kAssumed, [] {
    int can_access = 1;
    start();
    OK(cuDeviceCanAccessPeer(&can_access, 0, 0));
    HOLDS(can_access == 0);
  });
  peer.add("as_reported", "Enabling access works if cuDeviceCanAccessPeer says so, and otherwise gives 217.",
           api("cuCtxEnablePeerAccess"),
           [] {
             CUcontext other = start(1);
             start(0);
             GIVES(has_peer_access() ? CUDA_SUCCESS : CUDA_ERROR_PEER_ACCESS_UNSUPPORTED,
                   cuCtxEnablePeerAccess(other, 0));
           })
      .needs_two_gpus();
  peer.add("enabled_twice", "Enabling access again gives 704.", api("cuCtxEnablePeerAccess"),
           [] {
             need_peer_access();
             CUcontext other = start(1);
             start(0);
             OK(cuCtxEnablePeerAccess(other, 0));
             GIVES(CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, cuCtxEnablePeerAccess(other, 0));
           })
      .needs_two_gpus();
  peer.add("one_direction", "Access is enabled in one direction, and disabling the other gives 705.",
           api("cuCtxEnablePeerAccess, cuCtxDisablePeerAccess"),
           [] {
             need_peer_access();
             CUcontext second = start(1);
             CUcontext first = start(0);
             OK(cuCtxEnablePeerAccess(second, 0));
             OK(cuCtxSetCurrent(second));
             GIVES(CUDA_ERROR_PEER_ACCESS_NOT_ENABLED, cuCtxDisablePeerAccess(first));
           })
      .needs_two_gpus();
  peer.add("copy_needs_none", "A copy between devices works without peer access.", api("cuMemcpyPeer"),
           [] {
             CUcontext second = start(1);
             const CUdeviceptr from = filled(7);
             CUcontext first = start(0);
             const CUdeviceptr to = filled(0);
             OK(cuMemcpyPeer(to, first, from, second, kSmall));
             OK(cuCtxSynchronize());
             HOLDS(holds(to, 7));
           })
      .needs_two_gpus();
}

}  // namespace

void add_device_rules(std::vector<Rule>& rules) {
  add_init_rules({rules, "init"});
  add_visibility_rules({rules, "devices"});
  add_peer_rules({rules, "peer"});
}

}  // namespace gamut::driver
