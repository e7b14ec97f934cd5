#include "suites/lib/program/tool/shrinking.h"

#include <functional>
#include <set>
#include <utility>

#include "suites/lib/reference/random_types.h"

namespace gamut::program {
namespace {

constexpr std::size_t kMostCandidates = 400;

using Programs = std::vector<Program>;
using Change = std::function<void(Operation&)>;

// The message keeps about its size in bytes, since that often decides on the MPI's path.
void change(Operation& operation, const Change& how) {
  const long bytes = operation.bytes();
  const long unit = operation.elements_in_unit() * size_of(operation.element);
  how(operation);
  const long new_unit = operation.elements_in_unit() * size_of(operation.element);
  if (new_unit != unit && !operation.info().is_atomic())
    operation.units = static_cast<int>((bytes + new_unit - 1) / new_unit);
}

Program changed(Program program, const Change& how) {
  for (Operation& operation : program.operations) change(operation, how);
  return program;
}

Programs with_fewer_operations(const Program& program) {
  const std::vector<Operation>& all = program.operations;
  const auto size = static_cast<std::ptrdiff_t>(all.size());
  Programs programs;
  for (std::ptrdiff_t length = 1; length < size; length *= 2) {
    for (std::ptrdiff_t first = 0; first + length <= size; first += std::max<std::ptrdiff_t>(1, length / 2))
      programs.push_back(
          {program.ranks, program.margin, {all.begin() + first, all.begin() + first + length}});
  }
  for (std::ptrdiff_t length = size / 2; length > 0; length /= 2) {
    for (std::ptrdiff_t first = 0; first < size; first += length) {
      std::vector<Operation>& rest = programs.emplace_back(program).operations;
      rest.erase(rest.begin() + first, rest.begin() + std::min(first + length, size));
    }
  }
  return programs;
}

template <typename Member>
Change resetting(Member Operation::*member) {
  return [member](Operation& operation) { operation.*member = Operation().*member; };
}

void use_plain_device_memory(Operation& operation) {
  for (Memory* memory : {&operation.send_memory, &operation.receive_memory}) {
    if (*memory != Memory::host) *memory = Memory::device;
  }
}

void join_and_sort_members(Operation& operation) {
  operation.communicator.first_group = 0;
  std::sort(operation.communicator.members.begin(), operation.communicator.members.end());
}

std::vector<Change> simplifications() {
  return {use_plain_device_memory,
          join_and_sort_members,
          [](Operation& operation) { operation.receive_type = operation.send_type; },
          [](Operation& operation) { operation.send_type = operation.receive_type = types::basic(1); },
          resetting(&Operation::send_type),
          resetting(&Operation::receive_type),
          resetting(&Operation::send_memory),
          resetting(&Operation::receive_memory),
          resetting(&Operation::odd_ranks_use_host),
          resetting(&Operation::root),
          resetting(&Operation::peer),
          resetting(&Operation::element),
          resetting(&Operation::is_uneven),
          resetting(&Operation::combiner),
          resetting(&Operation::in_place),
          resetting(&Operation::ignored),
          resetting(&Operation::life),
          resetting(&Operation::rounds),
          resetting(&Operation::messages),
          resetting(&Operation::frees_handles_early),
          resetting(&Operation::match),
          resetting(&Operation::partner_blocks),
          resetting(&Operation::window),
          resetting(&Operation::epoch),
          resetting(&Operation::view),
          resetting(&Operation::reads_past_end),
          resetting(&Operation::completion),
          resetting(&Operation::offset),
          resetting(&Operation::first_value),
          resetting(&Operation::lasts)};
}

// Most features do not matter to a defect. So the first programs keep none, one, two or three of them.
Programs with_fewer_features(const Program& program) {
  using Step = std::function<Program(const Program&)>;
  const std::string original = to_text(program);
  std::vector<Step> steps;
  for (const Change& each : simplifications()) {
    if (to_text(changed(program, each)) != original)
      steps.emplace_back([each](const Program& before) { return changed(before, each); });
  }
  if (program.margin != 0)
    steps.emplace_back([](const Program& before) { return Program{before.ranks, 0, before.operations}; });

  Programs programs;
  const auto add_keeping = [&](const std::set<std::size_t>& kept) {
    Program simpler = program;
    for (std::size_t step = 0; step < steps.size(); ++step) {
      if (kept.count(step) == 0) simpler = steps[step](simpler);
    }
    if (is_valid(simpler)) programs.push_back(simpler);
  };
  const std::size_t count = steps.size();
  add_keeping({});
  for (std::size_t one = 0; one < count; ++one) add_keeping({one});
  for (std::size_t one = 0; one < count; ++one) {
    for (std::size_t two = one + 1; two < count; ++two) add_keeping({one, two});
  }
  for (std::size_t one = 0; one < count; ++one) {
    for (std::size_t two = one + 1; two < count; ++two) {
      for (std::size_t three = two + 1; three < count && programs.size() + count < kMostCandidates; ++three)
        add_keeping({one, two, three});
    }
  }
  for (const Step& step : steps) programs.push_back(step(program));
  return programs;
}

// The ranks that stay are numbered anew, in their order.
void keep_ranks(const std::vector<int>& kept, Operation& operation) {
  const Communicator old = operation.communicator;
  Communicator& now = operation.communicator = {{}, 0, old.topology};
  const int old_root = std::exchange(operation.root, 0);
  for (int member = 0; member < old.size(); ++member) {
    const auto place = std::find(kept.begin(), kept.end(), old.members[member]);
    if (place == kept.end()) continue;
    if (member == old_root) operation.root = now.size();
    if (member < old.first_group) ++now.first_group;
    now.members.push_back(static_cast<int>(place - kept.begin()));
  }
}

Programs with_fewer_ranks(const Program& program) {
  Programs programs;
  for (unsigned subset = 1; subset + 1 < 1U << program.ranks; ++subset) {
    std::vector<int> kept;
    for (int rank = 0; rank < program.ranks; ++rank) {
      if ((subset >> rank & 1) != 0) kept.push_back(rank);
    }
    programs.push_back(changed(program, [&](Operation& operation) { keep_ranks(kept, operation); }));
    programs.back().ranks = static_cast<int>(kept.size());
  }
  std::stable_sort(programs.begin(), programs.end(),
                   [](const Program& one, const Program& other) { return one.ranks < other.ranks; });
  return programs;
}

// Limits are mostly powers of two, so each of those is followed by the number above it.
Programs with_smaller_counts(const Program& program) {
  int most = 0;
  for (const Operation& operation : program.operations)
    most = std::max({most, operation.units, operation.messages});
  std::set<int> counts;
  for (int power = 1; power < most; power *= 2) counts.insert({power, power + 1, power + power / 2 + 1});
  Programs programs;
  for (int Operation::*member : {&Operation::units, &Operation::messages}) {
    for (const int count : counts) {
      programs.push_back(changed(
          program, [&](Operation& operation) { operation.*member = std::min(operation.*member, count); }));
    }
  }
  return programs;
}

Programs with_simpler_types(const Program& program) {
  Programs programs;
  for (std::size_t index = 0; index < program.operations.size(); ++index) {
    const Operation& operation = program.operations[index];
    const bool are_alike = describe(operation.send_type) == describe(operation.receive_type);
    for (TypeTree Operation::*side : {&Operation::send_type, &Operation::receive_type}) {
      for (const TypeTree& tree : simpler_types(operation.*side)) {
        change(programs.emplace_back(program).operations[index], [&](Operation& simpler) {
          simpler.*side = tree;
          if (are_alike) simpler.send_type = simpler.receive_type = tree;
        });
      }
    }
  }
  return programs;
}

Programs candidates_for(const Program& program, ShrinkStep step) {
  switch (step) {
    case ShrinkStep::operations:
      return with_fewer_operations(program);
    case ShrinkStep::features:
      return with_fewer_features(program);
    case ShrinkStep::ranks:
      return with_fewer_ranks(program);
    case ShrinkStep::count:
      return with_smaller_counts(program);
    default:
      return with_simpler_types(program);
  }
}

}  // namespace

std::vector<Program> simpler_programs(const Program& program, ShrinkStep step) {
  std::set<std::string> seen{digest_of(program)};
  Programs programs;
  for (Program& candidate : candidates_for(program, step)) {
    if (programs.size() < kMostCandidates && is_valid(candidate) && seen.insert(digest_of(candidate)).second)
      programs.push_back(std::move(candidate));
  }
  return programs;
}

std::vector<Program> suspect_parts(const Program& whole, const std::optional<Operation>& failed) {
  Programs parts;
  if (failed) {
    // Ranks that have nothing to do may set off another defect, so the fewest ranks go first.
    const Program alone{whole.ranks, whole.margin, {*failed}};
    parts = simpler_programs(alone, ShrinkStep::ranks);
    parts.push_back(alone);
  }
  // The failure may be the late effect of another operation, or need several.
  for (const Program& part : simpler_programs(whole, ShrinkStep::operations)) parts.push_back(part);
  parts.push_back(whole);
  return parts;
}

}  // namespace gamut::program
