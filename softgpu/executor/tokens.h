// Splits PTX text into tokens. A dot starts a new token, so `ld.global.f32` is three.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace softgpu::executor {

// The text names something in a kernel that softgpu cannot read or execute.
class NotModelled : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A number in PTX is an integer, or a floating-point number of either size.
struct Number {
  enum class Kind { integer, f32, f64 };

  Kind kind = Kind::integer;
  std::uint64_t bits = 0;
};

// A part of a module's text.
struct Text {
  std::string_view characters;
  int first_line = 1;
};

class Tokens {
 public:
  explicit Tokens(Text text);

  // The token is empty at the end of the text.
  std::string_view peek() const { return next_; }
  bool at_end() const { return next_.empty(); }
  bool at_number() const;
  bool at_name() const;
  bool at_directive() const { return !at_end() && next_.front() == '.'; }
  int line() const { return line_; }

  std::string_view take();
  bool take_if(std::string_view token);
  void expect(std::string_view token);
  std::string_view take_name();
  // It takes a minus sign too.
  Number take_number();
  std::size_t take_size();

  void skip_line();
  // Returns the text before the next `end` that is outside all braces, and takes that character too.
  Text take_until(char end);

  [[noreturn]] void fail(const std::string& problem) const;

 private:
  void skip_space();
  void advance();

  std::string_view rest_;
  std::string_view next_;
  int line_;
};

}  // namespace softgpu::executor
