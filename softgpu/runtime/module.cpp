// What a program calls as it starts, to declare its kernels and variables. Trailing parameters that do not
// matter are left out.
#include <cstring>

#include "runtime/forward.h"

namespace softgpu {
namespace {

// Clang and nvcc both wrap a file's device code in this structure.
struct WrappedCode {
  int magic;
  int version;
  const char* code;
};

// The toolkit's `fatbinary` puts this line first. Any other code is nvcc's, which softgpu leaves alone.
CUmodule declare(const WrappedCode* wrapped, bool is_relocatable) {
  constexpr char kFirstLine[] = "// PTX for softgpu\n";
  const bool is_ptx = wrapped != nullptr && wrapped->code != nullptr &&
                      std::strncmp(wrapped->code, kFirstLine, sizeof kFirstLine - 1) == 0;
  return softgpuDeclareModule(is_ptx ? wrapped->code : nullptr, is_relocatable);
}

}  // namespace

SOFTGPU_EXPORT_AS(CUmodule, register_binary, "__cudaRegisterFatBinary", const WrappedCode* wrapped) {
  return declare(wrapped, /*is_relocatable=*/false);
}
// Only the toolkit's objects call this.
SOFTGPU_EXPORT_AS(void, register_linked_binary, "__cudaRegisterLinkedBinary",
                  void (*register_contents)(CUmodule), const WrappedCode* wrapped) {
  register_contents(declare(wrapped, /*is_relocatable=*/true));
}
SOFTGPU_EXPORT_AS(void, finish_binary, "__cudaRegisterFatBinaryEnd", void) {}
SOFTGPU_EXPORT_AS(void, unregister_binary, "__cudaUnregisterFatBinary", CUmodule module) {
  softgpuForgetModule(module);
}
SOFTGPU_EXPORT_AS(char, initialize_module, "__cudaInitModule", void) {
  return 1;
}
SOFTGPU_EXPORT_AS(void, register_function, "__cudaRegisterFunction", CUmodule module, const void* key,
                  char* /*device_function*/, const char* name) {
  softgpuDeclareKernel(module, key, name);
}
SOFTGPU_EXPORT_AS(void, register_variable, "__cudaRegisterVar", CUmodule module, const void* key,
                  char* /*device_address*/, const char* name, int /*is_extern*/, std::size_t size) {
  softgpuDeclareVariable(module, key, name, size);
}

}  // namespace softgpu
