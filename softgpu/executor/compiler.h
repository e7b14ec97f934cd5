// Turns a translated kernel into machine code with the machine's C++ compiler, and keeps the result on disk.
#pragma once

#include <string>

#include "executor/prelude/thread.h"

namespace softgpu::executor {

// Throws std::runtime_error, whose text says why the kernel could not be compiled or loaded.
kernel_code::Entry compile(const std::string& source);

}  // namespace softgpu::executor
