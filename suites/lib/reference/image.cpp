#include "suites/lib/reference/image.h"

#include <algorithm>
#include <stdexcept>

#include "kernels/launch.h"
#include "kernels/mismatch.h"

namespace gamut {
namespace {

void scatter(const Bytes& data, const Runs& runs, Bytes& image) {
  std::size_t taken = 0;
  for (const Run run : runs) {
    if (run.size > data.size() - taken) throw std::logic_error("a message is shorter than its place");
    std::copy_n(data.data() + taken, run.size, image.data() + Image::kMargin + run.offset);
    taken += run.size;
  }
  if (taken != data.size()) throw std::logic_error("a message is longer than its place");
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

Image::Image(std::size_t size, const Pattern& background)
    : before_(bytes_of(background, size + 2 * kMargin)), after_(before_), roles_(before_.size()) {
  assign({{0, size}}, Role::hole);
}

void Image::assign(const Runs& runs, Role role) {
  for (const Run run : runs) {
    if (run.offset + run.size > roles_.size() - 2 * kMargin)
      throw std::logic_error("a message lies outside its buffer");
    std::memset(roles_.data() + kMargin + run.offset, static_cast<int>(role), run.size);
  }
}

void Image::holds(const Runs& runs, const Bytes& data) {
  assign(runs, Role::kept);
  scatter(data, runs, before_);
  scatter(data, runs, after_);
}

void Image::receives(const Runs& runs, const Bytes& data) {
  becomes(runs, data);
  Bytes inverse = data;
  for (std::uint8_t& byte : inverse) byte = static_cast<std::uint8_t>(~byte);
  scatter(inverse, runs, before_);
}

void Image::becomes(const Runs& runs, const Bytes& data) {
  assign(runs, Role::written);
  scatter(data, runs, after_);
}

void Image::is_undefined(const Runs& runs) {
  assign(runs, Role::undefined);
}

std::string Image::describe(const Bytes& found, Role role, const char* what) const {
  std::size_t wrong = 0;
  std::size_t untouched = 0;
  std::size_t first = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (roles_[i] != role || found[i] == after_[i]) continue;
    if (wrong++ == 0) first = i;
    if (found[i] == before_[i]) ++untouched;
  }
  if (wrong == 0) return "";
  const auto sample = [&](const Bytes& bytes) {
    return hex_bytes({bytes.data() + first, bytes.data() + std::min(first + 8, bytes.size())});
  };
  return std::to_string(wrong) + " bytes " + (untouched == wrong ? "never written" : what) +
         ", first at offset " + std::to_string(static_cast<std::ptrdiff_t>(first - kMargin)) + " of " +
         std::to_string(found.size() - 2 * kMargin) + ": expected " + sample(after_) + ", found " +
         sample(found);
}

std::optional<std::string> Image::mismatch(const Bytes& found) const {
  if (found.size() != after_.size()) throw std::logic_error("a buffer is not as long as its image");
  if (found == after_) return std::nullopt;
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
