// What a buffer holds before an MPI call, and what it has to hold afterwards.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/pattern.h"

namespace gamut {

using Bytes = std::vector<std::uint8_t>;

Bytes bytes_of(const Pattern& pattern, std::size_t size);

struct Run {
  std::size_t offset;
  std::size_t size;
};
// Where the bytes of a message lie, in their order.
using Runs = std::vector<Run>;

// `count` copies of `element`, `extent` apart.
Runs repeated(const Runs& element, std::size_t count, std::size_t extent, std::size_t start = 0);

// Every byte that nothing is said of is a hole, and has to stay as it is.
class Image {
 public:
  // So do this many before the start and past the end.
  static constexpr std::size_t kMargin = 256;

  Image(std::size_t size, const Pattern& background);

  // Before and after.
  void holds(const Runs& runs, const Bytes& data);
  // After. Before, they hold the inverse.
  void receives(const Runs& runs, const Bytes& data);
  // After, whatever they held before.
  void becomes(const Runs& runs, const Bytes& data);
  // The standard lets the MPI leave anything there.
  void is_undefined(const Runs& runs);

  // These two include the margins.
  const Bytes& before() const { return before_; }
  std::optional<std::string> mismatch(const Bytes& found) const;

 private:
  enum class Role : std::uint8_t { margin, hole, kept, written, undefined };

  void assign(const Runs& runs, Role role);
  std::string describe(const Bytes& found, Role role, const char* what) const;

  Bytes before_;
  Bytes after_;
  std::vector<Role> roles_;
};

}  // namespace gamut
