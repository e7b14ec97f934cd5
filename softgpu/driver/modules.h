// Gets the code and the variables of a module from the executor, which is loaded when it is first needed.
#pragma once

#include "driver/state.h"

namespace softgpu {

// Returns the name as a message shows it: demangled, and shortened if it is very long.
std::string shown_name(const std::string& mangled);

// `ptx` is null for a module that nvcc has compiled. It must last until the module is read or unloaded.
CUmodule add_module(const Call& call, const char* ptx, bool is_relocatable);
CUfunction add_function(const Call& call, CUmodule module, const std::string& name);
// Sets the module's `code`.
void read_module(const Call& call, CUmodule module);

// Returns null if the kernel's own code is to run.
const StandIn* stand_in_for(const Call& call, CUfunction function);
// Sets the function's `code`. A kernel that softgpu cannot execute is reported.
CUresult load_code(const Call& call, CUfunction function);

// Finds a variable of a module that has PTX.
CUresult find_variable(const Call& call, CUmodule module, const std::string& name,
                       const executor::Variable*& variable);
// Returns the variable's address in the context, where it starts with its initial value. Returns 0 if the
// device is full.
Address place_variable(const Call& call, CUcontext context, const executor::Variable& variable);

}  // namespace softgpu
