#pragma once

#include "harness/data_files/installation.h"

namespace gamut {

// conda-forge names its packages and folders of CUDA after the architecture.
#ifdef __aarch64__
constexpr const char* kCudaCompilerHeaders = "cuda-crt-dev_linux-aarch64";
constexpr const char* kCondaCudaTarget = "sbsa-linux";
#else
constexpr const char* kCudaCompilerHeaders = "cuda-crt-dev_linux-64";
constexpr const char* kCondaCudaTarget = "x86_64-linux";
#endif

// Returns the flags with which a C compiler finds CUDA's headers, -lcudart and -lcuda. If this machine has no
// CUDA, its runtime is installed from conda-forge. Throws SetupError.
Strings flags_for_cuda(const Installation& installation);

}  // namespace gamut
