#include "executor/special_registers.h"

namespace softgpu::executor {
namespace {

struct SpecialRegister {
  std::string_view name;
  const char* value;
};

constexpr SpecialRegister kCoordinates[] = {
    {"%tid", "thread.index"},
    {"%ntid", "thread.block_size"},
    {"%ctaid", "thread.block_index"},
    {"%nctaid", "thread.grid_size"},
};

// cooperative_groups.h finds its workspace in the two environment registers.
constexpr SpecialRegister kScalars[] = {
    {"%laneid", "lane(thread)"},
    {"%warpid", "thread_number(thread) / 32"},
    {"%nwarpid", "64"},
    {"%smid", "thread.block_index.x % 8"},
    {"%nsmid", "8"},
    {"%lanemask_eq", "1U << lane(thread)"},
    {"%lanemask_lt", "(1U << lane(thread)) - 1"},
    {"%lanemask_le", "(2U << lane(thread)) - 1"},
    {"%lanemask_ge", "~0U << lane(thread)"},
    {"%lanemask_gt", "~1U << lane(thread)"},
    {"%dynamic_smem_size", "thread.dynamic_shared_size"},
    {"%total_smem_size", "thread.shared_size"},
    {"%envreg1", "thread.grid_workspace >> 32"},
    {"%envreg2", "u32(thread.grid_workspace)"},
};

}  // namespace

std::string special_register(Frame& frame, const Instruction& instruction, const Operand& operand) {
  const std::string component(operand.component);
  for (const SpecialRegister& known : kCoordinates) {
    if (known.name == operand.name && (component == ".x" || component == ".y" || component == ".z"))
      return known.value + component;
  }
  for (const SpecialRegister& known : kScalars) {
    if (known.name == operand.name) return known.value;
  }
  if (operand.name == "%reserved_smem_offset_1") return frame.kernel().reserved_shared_offset();
  if (operand.name == "%clock" || operand.name == "%clock64" || operand.name == "%globaltimer") {
    // Threads that each wait for some time must wait side by side.
    frame.kernel().note_waiting();
    return "(count_poll(thread), thread.services->call(thread, " + frame.site(instruction) +
           ", Library::clock, 0, 0, 0, 0))";
  }
  throw NotModelled("the register " + std::string(operand.name) + component);
}

}  // namespace softgpu::executor
