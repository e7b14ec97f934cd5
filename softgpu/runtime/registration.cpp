// nvcc's output registers its kernels as a program starts. That has to succeed for the program to run at
// all; launching one of them is what softgpu does not model. No argument matters, so none is declared.
#include "export.h"

SOFTGPU_EXPORT_AS(void**, register_binary, "__cudaRegisterFatBinary", void) {
  static void* module = nullptr;
  return &module;
}
SOFTGPU_EXPORT_AS(void, finish_binary, "__cudaRegisterFatBinaryEnd", void) {}
SOFTGPU_EXPORT_AS(void, unregister_binary, "__cudaUnregisterFatBinary", void) {}
SOFTGPU_EXPORT_AS(void, register_function, "__cudaRegisterFunction", void) {}
SOFTGPU_EXPORT_AS(void, register_variable, "__cudaRegisterVar", void) {}
SOFTGPU_EXPORT_AS(char, initialize_module, "__cudaInitModule", void) {
  return 1;
}
