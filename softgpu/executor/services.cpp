#include "executor/services.h"

#include <cfenv>
#include <cstdio>

#include "executor/grid.h"
#include "executor/print.h"

namespace softgpu::executor {
namespace {

using kernel_code::Fault;
using kernel_code::Library;
using kernel_code::Thread;
using Ending = Outcome::Kind;

Runner& runner_of(Thread& thread) {
  return static_cast<Runner&>(thread);
}

std::string in_brackets(kernel_code::Dimensions index) {
  return "[" + std::to_string(index.x) + "," + std::to_string(index.y) + "," + std::to_string(index.z) + "]";
}

// Ends the kernel with a message like "out of bounds: the kernel scale (scale.cu:12) reads ...".
[[noreturn]] void complain(Runner& runner, std::uint32_t site, Ending ending, const char* cause,
                           const std::string& deed) {
  runner.grid->abandon(runner, {ending, std::string(cause) + ": " + runner.grid->who(site) + " " + deed});
}

Range range_around(Runner& runner, std::uint32_t site, std::uint64_t address, std::size_t size,
                   bool to_write) {
  KernelMemory& memory = runner.grid->memory();
  std::optional<Range> range = memory.find(runner, address, size, to_write);
  if (!range) range = memory.ask_driver(address, size, to_write, runner.grid->who(site));
  if (!range) runner.grid->abandon(runner, {Ending::illegal_address, ""});
  return *range;
}

void check_alignment(Runner& runner, std::uint32_t site, std::uint64_t address) {
  const std::size_t size = runner.grid->site(site).size;
  if (address % size == 0) return;
  complain(runner, site, Ending::misaligned_address, "misaligned address",
           "touches " + std::to_string(size) + " bytes at an address that is no multiple of " +
               std::to_string(size));
}

std::uint8_t* reach(Thread& thread, std::uint32_t site, std::uint64_t address) {
  Runner& runner = runner_of(thread);
  const Site& access = runner.grid->site(site);
  const Range range = range_around(runner, site, address, access.size, access.writes);
  check_alignment(runner, site, address);
  runner.grid->memory().move_window(site, access.size, range);
  return reinterpret_cast<std::uint8_t*>(range.bytes + (address - range.start));
}

void fail(Thread& thread, std::uint32_t site, Fault fault, std::uint64_t address) {
  Runner& runner = runner_of(thread);
  constexpr int kPointerTagShift = 48;
  const bool is_function = address >> kPointerTagShift == kernel_code::kFunctionPointers >> kPointerTagShift;
  switch (fault) {
    case Fault::shared_access:
      check_alignment(runner, site, address);
      complain(runner, site, Ending::illegal_address, "out of bounds",
               "touches offset " + std::to_string(static_cast<std::int64_t>(address)) + " of its " +
                   std::to_string(thread.shared_size) + " bytes of shared memory");
    case Fault::stack_overflow:
      complain(runner, site, Ending::illegal_address, "stack overflow", "nests its calls too deeply");
    case Fault::trap:
      complain(runner, site, Ending::failed, "trap", "aborts");
    case Fault::function_pointer:
      if (is_function)
        runner.grid->refuse(runner, site, "a call through a pointer to a function of another module or type");
      complain(runner, site, Ending::illegal_address, "no access",
               "calls through a pointer to no device function");
    case Fault::not_modelled:
      runner.grid->refuse(runner, site, runner.grid->site(site).not_modelled);
  }
}

std::uint64_t meet_warp(Thread& thread, std::uint32_t site, kernel_code::WarpOperation operation,
                        std::uint32_t mask, std::uint64_t value, std::uint32_t source_lane) {
  Runner& runner = runner_of(thread);
  runner.site = site;
  runner.request = {operation, mask, value, source_lane};
  runner.block->wait_for_warp(runner);
  runner.grid->suspend(runner);
  return runner.warp_result;
}

kernel_code::BarrierCounts meet_block(Thread& thread, std::uint32_t site, std::uint32_t barrier,
                                      std::uint32_t count, bool predicate, bool waits) {
  Runner& runner = runner_of(thread);
  if (barrier >= Block::kBarriers) complain(runner, site, Ending::failed, "trap", "uses a barrier above 15");
  runner.site = site;
  runner.block->wait_at_barrier(runner, barrier, count, predicate, waits);
  runner.grid->suspend(runner);
  return runner.barrier_counts;
}

void yield(Thread& thread, bool is_spinning) {
  Runner& runner = runner_of(thread);
  if (!is_spinning) runner.grid->note_busy_yield();
  runner.block->wait_a_turn(runner);
  runner.grid->suspend(runner);
}

MemoryReader reader_for(Runner& runner, std::uint32_t site) {
  return [&runner, site](std::uint64_t address, std::size_t size) {
    const Range range = range_around(runner, site, address, size, /*to_write=*/false);
    return range.bytes + (address - range.start);
  };
}

// The arguments are the condition, the file, the line and the function.
[[noreturn]] void fail_assertion(Runner& runner, std::uint32_t site,
                                 const std::array<std::uint64_t, 4>& arguments) {
  const MemoryReader read = reader_for(runner, site);
  const std::string condition = text_at(read, arguments[0]);
  const std::string place = text_at(read, arguments[1]) + ":" + std::to_string(arguments[2]);
  std::fprintf(stderr, "%s: %s: block: %s, thread: %s Assertion `%s` failed.\n", place.c_str(),
               text_at(read, arguments[3]).c_str(), in_brackets(runner.block_index).c_str(),
               in_brackets(runner.index).c_str(), condition.c_str());
  complain(runner, site, Ending::failed_assertion, "failed assertion",
           "finds `" + condition + "` false at " + place);
}

std::uint64_t call(Thread& thread, std::uint32_t site, Library function, std::uint64_t first,
                   std::uint64_t second, std::uint64_t third, std::uint64_t fourth) {
  Runner& runner = runner_of(thread);
  switch (function) {
    case Library::print:
      return static_cast<std::uint64_t>(print(reader_for(runner, site), first, second));
    case Library::fail_assertion:
      fail_assertion(runner, site, {first, second, third, fourth});
    case Library::allocate:
      return runner.grid->memory().allocate(first);
    case Library::release:
      if (first == 0 || runner.grid->memory().release(first)) return 0;
      complain(runner, site, Ending::illegal_address, "use after free",
               "frees memory that malloc did not give, or frees it twice");
    case Library::clock:
      break;
  }
  // The device's clock ticks once in a nanosecond.
  return static_cast<std::uint64_t>(
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
}

void set_rounding(kernel_code::Rounding rounding) {
  constexpr std::array kModes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(kModes[static_cast<std::size_t>(rounding)]);
}

}  // namespace

const kernel_code::Services kServices{reach, fail, meet_warp, meet_block, yield, call, set_rounding};

}  // namespace softgpu::executor
