// Allocations, what a pointer is, and host memory that CUDA knows.
#include <cstring>
#include <set>

#include "suites/driver/fixtures.h"

namespace gamut::driver {
namespace {

unsigned memory_type(CUdeviceptr pointer) {
  return attribute<unsigned>(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, pointer);
}

unsigned long long buffer_id(CUdeviceptr pointer) {
  return attribute<unsigned long long>(CU_POINTER_ATTRIBUTE_BUFFER_ID, pointer);
}

CUdeviceptr managed() {
  CUdeviceptr pointer = 0;
  OK(cuMemAllocManaged(&pointer, kSmall, CU_MEM_ATTACH_GLOBAL));
  return pointer;
}

unsigned char* registered() {
  auto* bytes = static_cast<unsigned char*>(std::aligned_alloc(64_KiB, 128_KiB));
  OK(cuMemHostRegister(bytes, 64_KiB, 0));
  return bytes;
}

void add_allocation_rules(const Family& memory) {
  memory.add("closed_to_host", "The host faults on device memory.", kAssumed, [] {
    HOLDS(host_read_crashes([] {
      start();
      return allocate();
    }));
  });
  memory.add("zero_bytes", "Allocating nothing gives 1.", api("cuMemAlloc"), [] {
    CUdeviceptr pointer = 0;
    start();
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemAlloc(&pointer, 0));
  });
  memory.add("aligned", "Allocations are aligned to 256 bytes.", guide("Device Memory Accesses"), [] {
    start();
    for (const std::size_t size : {1, 3, 300, 5000}) HOLDS(allocate(size) % 256 == 0);
  });
  memory.add("exhausted", "Asking for more than the device has gives 2, and does no harm.", api("cuMemAlloc"),
             [] {
               CUdeviceptr pointer = 0;
               std::size_t total = 0;
               start();
               OK(cuDeviceTotalMem(&total, 0));
               GIVES(CUDA_ERROR_OUT_OF_MEMORY, cuMemAlloc(&pointer, total + kLarge));
               HOLDS(holds(filled(1), 1));
             });
  memory.add("accounted", "Free memory falls with an allocation, and rises when that is freed.",
             api("cuMemGetInfo"), [] {
               start();
               const std::size_t before = free_bytes();
               const CUdeviceptr pointer = allocate(kLarge);
               const std::size_t during = free_bytes();
               OK(cuMemFree(pointer));
               HOLDS(during + kLarge <= before && during + kLarge <= free_bytes());
             });
  memory.add("small_ones_share_a_block", "A hundred small allocations take no more than two 2 MiB blocks.",
             guide("Interprocess Communication") + "; the size is assumed", [] {
               std::set<CUdeviceptr> blocks;
               start();
               for (int i = 0; i < 100; ++i) blocks.insert(allocate(kSmall) / 2_MiB);
               HOLDS(blocks.size() <= 2);
             });
  memory.add("address_comes_again", "A freed address is handed out again.", kAssumed, [] {
    start();
    for (const std::size_t size : {kSmall, kLarge}) {
      const CUdeviceptr first = allocate(size);
      OK(cuMemFree(first));
      HOLDS(allocate(size) == first);
    }
  });
  memory.add("freed_twice", "Freeing twice gives 1.", api("cudaFree"), [] {
    start();
    const CUdeviceptr pointer = allocate();
    OK(cuMemFree(pointer));
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemFree(pointer));
  });
  memory.add("freed_by_its_start", "Freeing by a pointer into an allocation gives 1.", api("cuMemFree"), [] {
    start();
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemFree(allocate() + 256));
  });
  memory.add("free_waits", "cuMemFree lets a queued copy from that memory finish.", kAssumed, [] {
    start();
    const CUdeviceptr from = filled(5);
    unsigned char* to = pinned();
    CUstream stream = new_stream();
    const Gate gate(stream, Gate::kBriefly);
    OK(cuMemcpyDtoHAsync(to, from, kSmall, stream));
    OK(cuMemFree(from));
    HOLDS(holds(to, 5));
  });
}

void add_pointer_rules(const Family& pointer) {
  pointer.add("device_type", "Every byte of a device allocation is of the device type.",
              api("cuPointerGetAttribute"), [] {
                start();
                const CUdeviceptr first = allocate();
                HOLDS(memory_type(first) == CU_MEMORYTYPE_DEVICE &&
                      memory_type(first + kSmall - 1) == CU_MEMORYTYPE_DEVICE);
              });
  pointer.add("unknown", "Asking for one attribute of ordinary memory gives 1.", api("cuPointerGetAttribute"),
              [] {
                unsigned type = 0;
                start();
                GIVES(CUDA_ERROR_INVALID_VALUE,
                      cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address_of(&type)));
              });
  pointer.add("unknown_in_a_list", "Asking for a list of them succeeds, with null values.",
              api("cuPointerGetAttributes"), [] {
                CUcontext context = start();
                unsigned type = 9;
                std::array which{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_CONTEXT};
                std::array<void*, 2> values{&type, &context};
                OK(cuPointerGetAttributes(2, which.data(), values.data(), address_of(&type)));
                HOLDS(type == 0 && context == nullptr);
              });
  pointer.add("owning_context", "A pointer's context is the one that allocated it, whichever is current.",
              api("cuPointerGetAttribute"), [] {
                CUcontext owner = start();
                const CUdeviceptr first = allocate();
                create_context();
                HOLDS(attribute<CUcontext>(CU_POINTER_ATTRIBUTE_CONTEXT, first) == owner);
              });
  pointer.add("no_host_pointer", "Device memory has no host pointer.", api("cuPointerGetAttribute"), [] {
    void* host = nullptr;
    start();
    GIVES(CUDA_ERROR_INVALID_VALUE,
          cuPointerGetAttribute(&host, CU_POINTER_ATTRIBUTE_HOST_POINTER, allocate()));
  });
  pointer.add("address_range", "A pointer into an allocation leads to its start and size.",
              api("cuMemGetAddressRange"), [] {
                CUdeviceptr base = 0;
                std::size_t size = 0;
                start();
                allocate();
                const CUdeviceptr second = allocate();
                OK(cuMemGetAddressRange(&base, &size, second + 100));
                HOLDS(base == second && size == kSmall);
              });
  pointer.add(
      "buffer_id", "A buffer id covers one allocation, even within a block.", api("cuPointerGetAttribute"),
      [] {
        start();
        const CUdeviceptr first = allocate();
        HOLDS(buffer_id(first) == buffer_id(first + 100) && buffer_id(first) != buffer_id(allocate()));
      });
  pointer.add("buffer_id_is_new", "A buffer id never comes again, though the address does.",
              api("cuPointerGetAttribute"), [] {
                std::set<unsigned long long> ids;
                start();
                for (int i = 0; i < 10; ++i) {
                  const CUdeviceptr next = allocate();
                  HOLDS(ids.insert(buffer_id(next)).second);
                  OK(cuMemFree(next));
                }
              });
  pointer
      .add("managed",
           "Managed memory is of the device type and says that it is managed. The host may touch it.",
           api("cuMemAllocManaged") + "; the type is assumed",
           [] {
             start();
             const CUdeviceptr shared = managed();
             HOLDS(memory_type(shared) == CU_MEMORYTYPE_DEVICE &&
                   attribute<unsigned>(CU_POINTER_ATTRIBUTE_IS_MANAGED, shared) != 0);
             HOLDS(attribute<unsigned>(CU_POINTER_ATTRIBUTE_IS_MANAGED, allocate()) == 0);
             fill(shared, 4);
             HOLDS(holds(reinterpret_cast<unsigned char*>(shared), 4));
           })
      .needs(Memory::managed);
}

void add_host_rules(const Family& host) {
  host.add("pinned", "Pinned memory is of the host type, and has the same address on the device.",
           api("Unified Addressing"), [] {
             start();
             const CUdeviceptr bytes = address_of(pinned());
             HOLDS(memory_type(bytes) == CU_MEMORYTYPE_HOST &&
                   attribute<CUdeviceptr>(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, bytes) == bytes);
           });
  host.add("registered", "Registered memory is of the host type until it is unregistered.",
           api("cuMemHostRegister"), [] {
             unsigned type = 0;
             start();
             unsigned char* bytes = registered();
             HOLDS(memory_type(address_of(bytes)) == CU_MEMORYTYPE_HOST);
             OK(cuMemHostUnregister(bytes));
             GIVES(CUDA_ERROR_INVALID_VALUE,
                   cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address_of(bytes)));
           });
  host.add("registered_twice", "Registering a range that overlaps a registered one gives 712.",
           api("CUresult"), [] {
             start();
             GIVES(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED,
                   cuMemHostRegister(registered() + 32_KiB, 64_KiB, 0));
           });
  host.add("not_registered", "Unregistering other memory gives 713.", api("CUresult"), [] {
    start();
    GIVES(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, cuMemHostUnregister(registered() + 64_KiB));
  });
  host.add("device_memory_cannot_be_registered", "Registering device memory gives 1.", kAssumed, [] {
    start();
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemHostRegister(reinterpret_cast<void*>(allocate()), kSmall, 0));
  });
}

}  // namespace

void add_memory_rules(std::vector<Rule>& rules) {
  add_allocation_rules({rules, "memory"});
  add_pointer_rules({rules, "pointer"});
  add_host_rules({rules, "host_memory"});
}

}  // namespace gamut::driver
