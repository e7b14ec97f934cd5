#include "suites/lib/reference/image.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "kernels/launch.h"
#include "kernels/mismatch.h"

namespace gamut {
namespace {

// Layouts with holes have very many runs of one int, for which a call of memcpy would cost the most.
void copy_run(const std::uint8_t* from, std::size_t size, std::uint8_t* to) {
  if (size == sizeof(int)) {
    std::memcpy(to, from, sizeof(int));
  } else {
    std::copy_n(from, size, to);
  }
}

void copy_inverse(const std::uint8_t* from, std::size_t size, std::uint8_t* to) {
  for (std::size_t i = 0; i < size; ++i) to[i] = static_cast<std::uint8_t>(~from[i]);
}

template <auto kCopy = copy_run>
void scatter(const Bytes& data, const Runs& runs, RecycledBytes& image) {
  std::size_t taken = 0;
  for (const Run run : runs) {
    if (run.size > data.size() - taken) throw std::logic_error("a message is shorter than its place");
    kCopy(data.data() + taken, run.size, image.get().data() + Image::kMargin + run.offset);
    taken += run.size;
  }
  if (taken != data.size()) throw std::logic_error("a message is longer than its place");
}

RecycledBytes filled_with(const Pattern& pattern, std::size_t size) {
  RecycledBytes bytes(size);
  launch(Fill{pattern}, {bytes.get().data(), size}, Memory::host);
  return bytes;
}

}  // namespace

Bytes bytes_of(const Pattern& pattern, std::size_t size) {
  Bytes bytes(size);
  launch(Fill{pattern}, {bytes.data(), size}, Memory::host);
  return bytes;
}

Runs repeated(const Runs& element, std::size_t count, std::size_t extent, std::size_t start) {
  if (element.size() == 1 && element[0].size == extent) return {{start + element[0].offset, count * extent}};
  Runs runs;
  runs.reserve(count * element.size());
  for (std::size_t i = 0; i < count; ++i) {
    for (const Run run : element) runs.push_back({start + i * extent + run.offset, run.size});
  }
  return runs;
}

Bytes gathered(const Bytes& memory, const Runs& runs) {
  std::size_t size = 0;
  for (const Run run : runs) size += run.size;
  Bytes message(size);
  std::uint8_t* next = message.data();
  for (const Run run : runs) {
    if (run.offset + run.size > memory.size()) throw std::logic_error("a message lies outside its buffer");
    copy_run(memory.data() + run.offset, run.size, next);
    next += run.size;
  }
  return message;
}

Image::Image(std::size_t size, const Pattern& background)
    : before_(filled_with(background, size + 2 * kMargin)), after_(before_), roles_(size + 2 * kMargin) {
  std::memset(roles_.get().data(), static_cast<int>(Role::margin), kMargin);
  std::memset(roles_.get().data() + kMargin + size, static_cast<int>(Role::margin), kMargin);
  assign({{0, size}}, Role::hole);
}

void Image::assign(const Runs& runs, Role role) {
  for (const Run run : runs) {
    if (run.offset + run.size > roles_.get().size() - 2 * kMargin)
      throw std::logic_error("a message lies outside its buffer");
    std::memset(roles_.get().data() + kMargin + run.offset, static_cast<int>(role), run.size);
  }
}

void Image::holds(const Runs& runs, const Bytes& data) {
  assign(runs, Role::kept);
  scatter(data, runs, before_);
  scatter(data, runs, after_);
}

void Image::receives(const Runs& runs, const Bytes& data) {
  becomes(runs, data);
  scatter<copy_inverse>(data, runs, before_);
}

void Image::becomes(const Runs& runs, const Bytes& data) {
  assign(runs, Role::written);
  scatter(data, runs, after_);
}

void Image::is_undefined(const Runs& runs) {
  assign(runs, Role::undefined);
}

std::string Image::describe(const Bytes& found, Role role, const char* what) const {
  const Bytes& after = after_.get();
  std::size_t wrong = 0;
  std::size_t untouched = 0;
  std::size_t first = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (static_cast<Role>(roles_.get()[i]) != role || found[i] == after[i]) continue;
    if (wrong++ == 0) first = i;
    if (found[i] == before()[i]) ++untouched;
  }
  if (wrong == 0) return "";
  const auto sample = [&](const Bytes& bytes) {
    return hex_bytes({bytes.data() + first, bytes.data() + std::min(first + 8, bytes.size())});
  };
  return std::to_string(wrong) + " bytes " + (untouched == wrong ? "never written" : what) +
         ", first at offset " + std::to_string(static_cast<std::ptrdiff_t>(first - kMargin)) + " of " +
         std::to_string(found.size() - 2 * kMargin) + ": expected " + sample(after) + ", found " +
         sample(found);
}

// The loop has no branch, so that the compiler can vectorize it.
bool Image::differs_where_defined(const Bytes& found) const {
  constexpr auto kUndefined = static_cast<std::uint8_t>(Role::undefined);
  const Bytes& roles = roles_.get();
  const Bytes& after = after_.get();
  std::uint8_t wrong_bits = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto difference = static_cast<std::uint8_t>(found[i] ^ after[i]);
    wrong_bits |= roles[i] == kUndefined ? 0 : difference;
  }
  return wrong_bits != 0;
}

std::optional<std::string> Image::mismatch(const Bytes& found) const {
  if (found.size() != before().size()) throw std::logic_error("a buffer is not as long as its image");
  if (found == after_.get() || !differs_where_defined(found)) return std::nullopt;
  std::optional<std::string> problems;
  for (const auto& [role, what] : {std::pair{Role::written, "wrong"},
                                   {Role::kept, "changed that were only to be read"},
                                   {Role::hole, "written where nothing was to arrive"},
                                   {Role::margin, "written outside the buffer"}}) {
    if (const std::string problem = describe(found, role, what); !problem.empty())
      problems = (problems ? *problems + "; " : "") + problem;
  }
  return problems;
}

}  // namespace gamut
