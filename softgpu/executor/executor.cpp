#include "executor/executor.h"

#include <cfenv>

#include "executor/compiler.h"
#include "executor/grid.h"

namespace softgpu::executor {
namespace {

// The program may have chosen another rounding, or traps, neither of which would reach a GPU.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&before_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;
  ~DefaultFloatingPoint() { std::fesetenv(&before_); }

 private:
  std::fenv_t before_{};
};

class TranslatedKernel : public Kernel {
 public:
  TranslatedKernel(std::string name, Translation translation, RunnerPool& pool)
      : code_{std::move(name), std::move(translation)}, pool_(pool) {}

  const Needs& needs() const override { return code_.translation.needs; }

  Outcome run(const Launch& launch, Device& device) override try {
    compile_once();
    const DefaultFloatingPoint while_running;
    return Grid(code_, launch, device, pool_).run();
  } catch (const std::bad_alloc&) {
    return {Outcome::Kind::not_modelled, "the host has too little memory for its threads", code_.name};
  } catch (const std::exception& error) {
    return {Outcome::Kind::not_modelled, error.what(), code_.name};
  }

 private:
  void compile_once() {
    const std::lock_guard lock(mutex_);
    if (code_.entry != nullptr) return;
    code_.entry = compile(code_.translation.source);
    std::string().swap(code_.translation.source);
  }

  std::mutex mutex_;
  CompiledKernel code_;
  RunnerPool& pool_;
};

class PtxExecutor : public Executor {
 public:
  Found<Module> load(std::string ptx, bool is_relocatable) override try {
    return {&linker_.load(std::move(ptx), is_relocatable), ""};
  } catch (const NotModelled& problem) {
    return {nullptr, problem.what()};
  }

  Found<Kernel> kernel(Module& module, const std::string& name, const std::string& shown_name) override try {
    const Function* function = linker_.function(module, name);
    if (function == nullptr || !function->is_kernel) return {};
    return {&kernels_.emplace_back(shown_name, KernelTranslator(linker_, *function).translate(), pool_), ""};
  } catch (const NotModelled& problem) {
    return {nullptr, problem.what()};
  }

  Found<const Variable> variable(Module& module, const std::string& name) override try {
    const Declaration* declaration = linker_.declaration(module, name);
    if (declaration == nullptr ||
        (declaration->space != Space::global && declaration->space != Space::constant))
      return {};
    return {&linker_.variable(*declaration), ""};
  } catch (const NotModelled& problem) {
    return {nullptr, problem.what()};
  }

 private:
  Linker linker_;
  RunnerPool pool_;
  std::deque<TranslatedKernel> kernels_;
};

}  // namespace
}  // namespace softgpu::executor

softgpu::executor::Executor* softgpuNewExecutor() {
  return new softgpu::executor::PtxExecutor;
}
