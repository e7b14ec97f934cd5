// What this process has really loaded.
#pragma once

#include <map>
#include <set>
#include <string>

namespace gamut {

std::set<std::string> mapped_files();

// The file that holds the code at `address`.
std::string library_of(const void* address);

// Of UCX, libfabric and NVIDIA's driver, where they are loaded.
std::map<std::string, std::string> library_versions();

// A CUDA driver, runtime or NVML that is loaded beside softgpu's, or "" if there is none.
std::string foreign_cuda_library();

std::set<std::string> library_files();

std::string host_name();
// The same for two processes only if their process ids mean the same.
std::string process_space();
// Unlike that of any other process, and fit for a file's name.
std::string process_identity();

// The value of the variable whose name this one holds, or "".
std::string variable_named_by(const char* name);

// The type of the one that holds the working directory, as the kernel names it, or "".
std::string file_system_here();

// This rank's number on its node, from the launcher's variable that GAMUT_GPU_BY names; 0 if it names none.
int local_gpu();

}  // namespace gamut
