#include <cuda.h>
#include <dlfcn.h>
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "softgpu/control.h"

namespace {

class Softgpu : public testing::Test {
 protected:
  void SetUp() override {
    testing::GTEST_FLAG(death_test_style) = "threadsafe";
    ASSERT_EQ(softgpuBindRuntimeContext(), CUDA_SUCCESS);
  }

  static CUdeviceptr allocate(std::size_t size) {
    CUdeviceptr pointer = 0;
    EXPECT_EQ(cuMemAlloc(&pointer, size), CUDA_SUCCESS);
    return pointer;
  }

  // Runs `body` in a child process, to which this one's handles are a peer's.
  template <typename Body>
  static void in_peer(Body body) {
    const pid_t child = fork();
    if (child == 0) {
      body();
      _exit(HasFailure() ? 1 : 0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
};

TEST_F(Softgpu, AHostAccessNamesTheAllocationAndTheCulprit) {
  const auto touch = [] { *reinterpret_cast<volatile char*>(allocate(4000) + 12) = 1; };
  EXPECT_EXIT(touch(), testing::KilledBySignal(SIGSEGV),
              "host code touched device memory: .*softgpu_tests accessed byte 12 of allocation .* .4000 "
              "bytes from cudaMalloc.");
}

TEST_F(Softgpu, OtherFaultsReachTheProgramsOwnHandler) {
  const auto fault = [] {
    std::signal(SIGSEGV, [](int) { _exit(42); });
    allocate(1);
    raise(SIGSEGV);
  };
  EXPECT_EXIT(fault(), testing::ExitedWithCode(42), "^$");
}

TEST_F(Softgpu, CopiesStayInsideLiveAllocations) {
  std::array<char, 101> host{};
  const CUdeviceptr device = allocate(100);
  EXPECT_EQ(cuMemcpyHtoD(device, host.data(), 100), CUDA_SUCCESS);
  EXPECT_EQ(cuMemcpyHtoD(device, host.data(), 101), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemFree(device + 1), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemFree(device), CUDA_SUCCESS);
  EXPECT_EQ(cuMemcpyDtoH(host.data(), device, 1), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemFree(device), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(Softgpu, AThreadNeedsAContext) {
  std::thread([] {
    CUdeviceptr pointer = 0;
    EXPECT_EQ(cuMemAlloc(&pointer, 1), CUDA_ERROR_INVALID_CONTEXT);
  }).join();
}

TEST_F(Softgpu, OnlyCudaMallocMemoryHasAnIpcHandle) {
  CUdeviceptr pool = 0;
  CUdeviceptr managed = 0;
  ASSERT_EQ(cuMemAllocAsync(&pool, 64, nullptr), CUDA_SUCCESS);
  ASSERT_EQ(cuMemAllocManaged(&managed, 64, CU_MEM_ATTACH_GLOBAL), CUDA_SUCCESS);
  CUipcMemHandle handle{};
  EXPECT_EQ(cuIpcGetMemHandle(&handle, pool), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuIpcGetMemHandle(&handle, managed), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuIpcGetMemHandle(&handle, allocate(64)), CUDA_SUCCESS);
  EXPECT_EQ(cuIpcOpenMemHandle(&pool, handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS),
            CUDA_ERROR_INVALID_CONTEXT);
}

TEST_F(Softgpu, APeerSeesTheBytesOfALiveHandleOnlyAndIsCountedAsIpc) {
  const CUdeviceptr first = allocate(3000);
  CUipcMemHandle stale{};
  ASSERT_EQ(cuIpcGetMemHandle(&stale, first), CUDA_SUCCESS);
  ASSERT_EQ(cuMemFree(first), CUDA_SUCCESS);
  ASSERT_EQ(allocate(3000), first);
  CUipcMemHandle live{};
  ASSERT_EQ(cuIpcGetMemHandle(&live, first + 100), CUDA_SUCCESS);
  const SoftgpuTraffic before = softgpuTraffic();
  ASSERT_EQ(cuMemcpyHtoD(first, "hello", 6), CUDA_SUCCESS);
  in_peer([&] {
    CUdeviceptr mapped = 0;
    std::array<char, 8> seen{};
    EXPECT_EQ(cuIpcOpenMemHandle(&mapped, stale, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS),
              CUDA_ERROR_INVALID_HANDLE);
    EXPECT_EQ(cuIpcOpenMemHandle(&mapped, live, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS), CUDA_SUCCESS);
    EXPECT_EQ(cuMemcpyDtoH(seen.data(), mapped, 5), CUDA_SUCCESS);
    EXPECT_STREQ(seen.data(), "hello");
    EXPECT_EQ(softgpuTraffic().staged_bytes - before.staged_bytes, 6U);
    EXPECT_EQ(softgpuTraffic().ipc_bytes - before.ipc_bytes, 5U);
  });
}

TEST_F(Softgpu, ManyAllocationsNeedNeitherDescriptorsNorMappingsEach) {
  std::vector<CUdeviceptr> pointers(100000);
  std::size_t free_before = 0;
  std::size_t free_after = 0;
  std::size_t total = 0;
  cuMemGetInfo(&free_before, &total);
  for (CUdeviceptr& pointer : pointers) ASSERT_EQ(cuMemAlloc(&pointer, 8), CUDA_SUCCESS);
  for (const CUdeviceptr pointer : pointers) ASSERT_EQ(cuMemFree(pointer), CUDA_SUCCESS);
  cuMemGetInfo(&free_after, &total);
  EXPECT_EQ(free_after, free_before);
  EXPECT_EQ(cuMemAlloc(pointers.data(), total + 1), CUDA_ERROR_OUT_OF_MEMORY);
}

TEST_F(Softgpu, WhatIsNotModelledIsRefusedAndReported) {
  static std::vector<std::string> reported;
  softgpuSetObserver([](SoftgpuNotice /*notice*/, const char* text) { reported.emplace_back(text); });
  CUgraph graph = nullptr;
  int value = 0;
  EXPECT_EQ(cuGraphCreate(&graph, 0), CUDA_ERROR_NOT_SUPPORTED);
  EXPECT_EQ(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0), CUDA_ERROR_NOT_SUPPORTED);
  softgpuSetObserver(nullptr);
  EXPECT_THAT(reported, testing::ElementsAre("cuGraphCreate", "cuDeviceGetAttribute(10)"));
}

TEST_F(Softgpu, EveryRuntimeHasVersionedSymbolsAndSharesTheDriversState) {
  for (const char* soname : {"libcudart.so.11.0", "libcudart.so.12", "libcudart.so.13"}) {
    void* runtime = dlopen(soname, RTLD_NOW);
    ASSERT_NE(runtime, nullptr) << dlerror();
    const auto cuda_malloc =
        reinterpret_cast<int (*)(CUdeviceptr*, std::size_t)>(dlvsym(runtime, "cudaMalloc", soname));
    ASSERT_NE(cuda_malloc, nullptr) << soname;
    CUdeviceptr pointer = 0;
    ASSERT_EQ(cuda_malloc(&pointer, 10), CUDA_SUCCESS);
    EXPECT_EQ(cuMemFree(pointer), CUDA_SUCCESS);
  }
}

}  // namespace
