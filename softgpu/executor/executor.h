// The interface between the driver and the library that executes kernels. The driver loads that library when
// a program first needs a kernel's code. No exception crosses this interface.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace softgpu::executor {

class Module;

// Holds either a result, or the reason why softgpu cannot give one. Both are empty if a name was not found.
template <typename Result>
struct Found {
  Result* result = nullptr;
  std::string problem;
};

// A __device__ or __constant__ variable.
struct Variable {
  // The variable's address is added to the eight bytes at this offset of the initial value.
  struct Reference {
    std::size_t offset;
    const Variable* variable;
  };

  std::size_t size = 0;
  std::vector<std::byte> initial_bytes;  // The rest of the variable starts as zeros.
  std::vector<Reference> references;
};

// A range of device addresses, and the place where the CPU may touch their bytes.
struct Range {
  std::uint64_t start = 0;
  std::size_t size = 0;
  std::byte* bytes = nullptr;
};

// What a running kernel needs of the driver.
class Device {
 public:
  virtual ~Device() = default;

  // Returns the whole allocation around an access. If the kernel may not make the access, the driver reports
  // that, naming the kernel by `who`, and returns nothing.
  virtual std::optional<Range> reach(std::uint64_t address, std::size_t size, bool to_write,
                                     const std::string& who) = 0;
  // These two return 0 if the device is full.
  virtual std::uint64_t address_of(const Variable& variable) = 0;
  virtual std::uint64_t allocate(std::size_t size) = 0;
  // Returns false for an address that did not come from `allocate`.
  virtual bool release(std::uint64_t address) = 0;
  // Is called again and again while no thread of the kernel finishes. `only_spins` says that the threads do
  // nothing but read values that stay the same.
  virtual void stalled(bool only_spins) = 0;
};

using Extent = std::array<unsigned, 3>;

struct Launch {
  Extent grid{};
  Extent block{};
  std::size_t dynamic_shared_bytes = 0;
  std::vector<std::byte> parameters;
  std::size_t resident_blocks = 1;  // This many blocks can wait for one another.
  std::size_t stack_bytes = 0;      // This is the context's limit, which matters only to recursion.
  std::uint64_t seed = 0;
  bool is_cooperative = false;
};

struct Outcome {
  enum class Kind { finished, illegal_address, misaligned_address, failed_assertion, failed, not_modelled };

  Kind kind = Kind::finished;
  std::string message;   // It is empty if the driver has already reported the cause.
  std::string kernel{};  // This names the kernel and its line, for `not_modelled`.
};

class Kernel {
 public:
  struct Parameter {
    std::size_t offset;
    std::size_t size;
  };
  struct Needs {
    std::vector<Parameter> parameters;
    std::size_t parameter_bytes = 0;
    std::size_t shared_bytes = 0;
    std::size_t local_bytes = 0;
    unsigned most_threads = 1024;
    bool can_wait = false;  // Threads of the kernel may wait for each other, or for the host.
  };

  virtual ~Kernel() = default;
  virtual const Needs& needs() const = 0;
  // The first run compiles the kernel. Several threads may run one kernel at once.
  virtual Outcome run(const Launch& launch, Device& device) = 0;
};

// All that it returns lives as long as the process. Only one thread at a time may call it.
class Executor {
 public:
  virtual ~Executor() = default;

  // Relocatable modules can use each other's functions and variables.
  virtual Found<Module> load(std::string ptx, bool is_relocatable) = 0;
  // Messages call the kernel `shown_name`.
  virtual Found<Kernel> kernel(Module& module, const std::string& name, const std::string& shown_name) = 0;
  virtual Found<const Variable> variable(Module& module, const std::string& name) = 0;
};

}  // namespace softgpu::executor

extern "C" __attribute__((visibility("default"))) softgpu::executor::Executor* softgpuNewExecutor();
