// A program as JSON. Only one build of Gamut reads what it has written, so the format may change.
#include <iomanip>
#include <nlohmann/json.hpp>
#include <sstream>

#include "suites/lib/program/program.h"

namespace gamut {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dimension, size, subsize, start, distribution, block, processes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Block, length, displacement)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TypeTree, constructor, children, count, length, stride, blocks,
                                   lower_bound, extent, dimensions, fortran_order, rank)

namespace program {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Communicator, members, first_group, topology)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Operation, call, communicator, root, peer, element, send_type,
                                   receive_type, units, size, is_uneven, combiner, in_place, ignored,
                                   send_memory, receive_memory, odd_ranks_use_host, offset, life, first_value,
                                   rounds, messages, lasts, completion, frees_handles_early, match,
                                   partner_blocks, window, epoch, view, reads_past_end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Program, ranks, margin, operations)

std::string to_text(const Program& program) {
  return nlohmann::json(program).dump();
}

Program from_text(const std::string& text) {
  auto program = nlohmann::json::parse(text).get<Program>();
  if (!is_valid(program)) throw std::runtime_error("the standard does not allow this program");
  return program;
}

// This is FNV-1a, which unlike std::hash is the same with every compiler.
std::string digest_of(const Program& program) {
  std::uint64_t state = 0xcbf29ce484222325;
  for (const unsigned char byte : to_text(program)) state = (state ^ byte) * 0x100000001b3;
  std::ostringstream text;
  text << std::hex << std::setw(16) << std::setfill('0') << state;
  return text.str();
}

}  // namespace program
}  // namespace gamut
