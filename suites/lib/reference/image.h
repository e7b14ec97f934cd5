// What a buffer holds before an MPI call, and what it has to hold afterwards.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/pattern.h"
#include "suites/lib/reference/recycled_bytes.h"

namespace gamut {

Bytes bytes_of(const Pattern& pattern, std::size_t size);

struct Run {
  std::size_t offset;
  std::size_t size;
};
// Runs say where the bytes of a message lie, in the message's order.
using Runs = std::vector<Run>;

// Returns `count` copies of `element`, `extent` bytes apart.
Runs repeated(const Runs& element, std::size_t count, std::size_t extent, std::size_t start = 0);

// Returns the message that the runs take from `memory`.
Bytes gathered(const Bytes& memory, const Runs& runs);

// A byte that no call below mentions is a hole, which the MPI must leave unchanged.
class Image {
 public:
  // This many bytes before the start and past the end must stay unchanged too.
  static constexpr std::size_t kMargin = 256;

  Image(std::size_t size, const Pattern& background);

  // The runs hold `data` both before and after the call.
  void holds(const Runs& runs, const Bytes& data);
  // The runs hold `data` after the call, and its inverse before.
  void receives(const Runs& runs, const Bytes& data);
  // The runs hold `data` after the call, whatever they held before.
  void becomes(const Runs& runs, const Bytes& data);
  // The standard lets the MPI leave anything there.
  void is_undefined(const Runs& runs);

  // These two include the margins.
  const Bytes& before() const { return before_.get(); }
  std::optional<std::string> mismatch(const Bytes& found) const;

 private:
  enum class Role : std::uint8_t { margin, hole, kept, written, undefined };

  void assign(const Runs& runs, Role role);
  bool differs_where_defined(const Bytes& found) const;
  std::string describe(const Bytes& found, Role role, const char* what) const;

  RecycledBytes before_;
  RecycledBytes after_;
  RecycledBytes roles_;  // Each byte is a Role.
};

}  // namespace gamut
