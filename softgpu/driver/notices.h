// softgpu reports what it sees to the observer, to the log, or on standard error.
#pragma once

#include <cuda.h>

#include <string>

#include "softgpu/control.h"

namespace softgpu {

// Allocates nothing, so a signal handler can call it.
void tell(SoftgpuNotice notice, const char* text);

// The texts of these two get the prefix "softgpu: ".
void note(const std::string& text);
void misuse(const std::string& text);

// These three return CUDA_ERROR_NOT_SUPPORTED. The first is for nvcc's kernels, and the second for the
// toolkit's.
CUresult refuse_kernel(const std::string& name);
CUresult refuse_kernel(const std::string& name, const std::string& reason);
CUresult unmodelled(const std::string& call);

// Adds a line to the file that SOFTGPU_LOG names. Returns false if there is no such file.
bool log_line(const char* word, const char* text);

}  // namespace softgpu
