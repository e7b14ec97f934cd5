#include "executor/tokens.h"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace softgpu::executor {
namespace {

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_in_name(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$';
}

std::size_t token_length(std::string_view text) {
  const char first = text.front();
  std::size_t length = 1;
  if (first == '"') {
    while (length < text.size() && text[length] != '"') length += text[length] == '\\' ? 2 : 1;
    return std::min(length + 1, text.size());
  }
  if (!is_in_name(first) && first != '%' && first != '.') return 1;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    const bool is_in_modifier = first == '.' && c == ':';
    const bool is_in_fraction = is_digit(first) && c == '.';
    const bool is_exponent_sign = (c == '-' || c == '+') && is_digit(first) && text[length - 1] == 'e' &&
                                  text.substr(0, length).find('.') != std::string_view::npos;
    if (!is_in_name(c) && !is_in_modifier && !is_in_fraction && !is_exponent_sign) break;
  }
  return length;
}

template <typename Value, typename... Base>
bool read_whole(std::string_view text, Value& value, Base... base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc() && end == text.data() + text.size();
}

bool read_number(std::string_view text, Number& number) {
  const char letter = text.size() > 2 && text[0] == '0' ? static_cast<char>(std::tolower(text[1])) : ' ';
  if (letter == 'f' || letter == 'd') {
    number.kind = letter == 'f' ? Number::Kind::f32 : Number::Kind::f64;
    return read_whole(text.substr(2), number.bits, 16);
  }
  if (text.find('.') != std::string_view::npos) {
    double value = 0;
    number.kind = Number::Kind::f64;
    const bool is_valid = read_whole(text, value);
    std::memcpy(&number.bits, &value, sizeof value);
    return is_valid;
  }
  if (text.back() == 'U') text.remove_suffix(1);
  if (letter == 'x' || letter == 'b') return read_whole(text.substr(2), number.bits, letter == 'x' ? 16 : 2);
  return read_whole(text, number.bits, text[0] == '0' ? 8 : 10);
}

}  // namespace

Tokens::Tokens(Text text) : rest_(text.characters), line_(text.first_line) {
  advance();
}

bool Tokens::at_number() const {
  return !at_end() && (is_digit(next_.front()) || next_ == "-");
}

bool Tokens::at_name() const {
  return !at_end() && !at_number() && (is_in_name(next_.front()) || next_.front() == '%');
}

void Tokens::skip_space() {
  while (!rest_.empty()) {
    std::size_t length = 1;
    if (rest_.substr(0, 2) == "//") {
      length = std::min(rest_.find('\n'), rest_.size());
    } else if (rest_.substr(0, 2) == "/*") {
      length = std::min(rest_.find("*/"), rest_.size() - 2) + 2;
      line_ += static_cast<int>(std::count(rest_.begin(), rest_.begin() + length, '\n'));
    } else if (rest_.front() == '\n') {
      ++line_;
    } else if (static_cast<unsigned char>(rest_.front()) > ' ') {
      return;
    }
    rest_.remove_prefix(length);
  }
}

void Tokens::advance() {
  skip_space();
  next_ = rest_.substr(0, rest_.empty() ? 0 : token_length(rest_));
  rest_.remove_prefix(next_.size());
}

std::string_view Tokens::take() {
  if (at_end()) fail("the text ends too soon");
  const std::string_view token = next_;
  advance();
  return token;
}

bool Tokens::take_if(std::string_view token) {
  if (next_ != token) return false;
  advance();
  return true;
}

void Tokens::expect(std::string_view token) {
  if (!take_if(token)) fail("expected '" + std::string(token) + "'");
}

std::string_view Tokens::take_name() {
  if (!at_name()) fail("expected a name");
  return take();
}

Number Tokens::take_number() {
  const bool is_negative = take_if("-");
  Number number;
  if (!at_number() || !read_number(next_, number)) fail("expected a number");
  advance();
  if (!is_negative) return number;
  if (number.kind == Number::Kind::integer) return {number.kind, 0 - number.bits};
  return {number.kind, number.bits ^ std::uint64_t{1} << (number.kind == Number::Kind::f32 ? 31 : 63)};
}

std::size_t Tokens::take_size() {
  constexpr std::uint64_t kLargest = std::uint64_t{1} << 36;
  const Number number = take_number();
  if (number.kind != Number::Kind::integer || number.bits > kLargest) fail("expected a size of up to 2^36");
  return number.bits;
}

void Tokens::skip_line() {
  for (const int line = line_; !at_end() && line_ == line;) advance();
}

Text Tokens::take_until(char end) {
  const char* start = next_.data();
  const int first_line = line_;
  for (int depth = 0; depth > 0 || next_.size() != 1 || next_[0] != end;) {
    const std::string_view token = take();
    if (token == "{") ++depth;
    if (token == "}") --depth;
  }
  const char* stop = take().data();
  return {{start, static_cast<std::size_t>(stop - start)}, first_line};
}

void Tokens::fail(const std::string& problem) const {
  constexpr std::size_t kShown = 40;
  throw NotModelled("line " + std::to_string(line_) + " of its PTX: " + problem + ", at '" +
                    std::string(next_.substr(0, kShown)) + "'");
}

}  // namespace softgpu::executor
