#include "executor/print.h"

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace softgpu::executor {
namespace {

class PrintArguments {
 public:
  PrintArguments(const MemoryReader& read, std::uint64_t address) : read_(read), address_(address) {}

  int count() const { return count_; }
  std::string take_text() {
    const auto address = take<std::uint64_t>();
    return address != 0 ? text_at(read_, address) : "(null)";
  }

  template <typename Value>
  Value take() {
    Value value{};
    address_ += -address_ % sizeof value;
    std::memcpy(&value, read_(address_, sizeof value), sizeof value);
    address_ += sizeof value;
    ++count_;
    return value;
  }

 private:
  const MemoryReader& read_;
  std::uint64_t address_;
  int count_ = 0;
};

template <typename Value>
std::string formatted(const std::string& conversion, Value value) {
  std::string text(
      static_cast<std::size_t>(std::max(std::snprintf(nullptr, 0, conversion.c_str(), value), 0)), ' ');
  std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
  return text;
}

// `conversion` is like "%-8.3f". One that CUDA does not know is printed as it stands.
std::string converted_argument(std::string conversion, PrintArguments& arguments) {
  const char letter = conversion.back();
  if (letter == '%') return "%";
  for (std::size_t star = conversion.find('*'); star != std::string::npos; star = conversion.find('*'))
    conversion.replace(star, 1, std::to_string(arguments.take<int>()));
  const bool is_long = conversion.find_first_of("lz") != std::string::npos;
  if (std::strchr("diouxX", letter) != nullptr)
    return is_long ? formatted(conversion, arguments.take<long>())
                   : formatted(conversion, arguments.take<int>());
  if (std::strchr("aAeEfFgG", letter) != nullptr) return formatted(conversion, arguments.take<double>());
  if (letter == 'p') return formatted(conversion, arguments.take<void*>());
  if (letter == 'c' && !is_long) return formatted(conversion, arguments.take<int>());
  if (letter == 's' && !is_long) return formatted(conversion, arguments.take_text().c_str());
  return conversion;
}

}  // namespace

std::string text_at(const MemoryReader& read, std::uint64_t address) {
  std::string text;
  while (const auto character = static_cast<char>(*read(address++, 1))) text += character;
  return text;
}

int print(const MemoryReader& read, std::uint64_t format, std::uint64_t arguments) {
  if (format == 0) return -1;
  const std::string pattern = text_at(read, format);
  PrintArguments values(read, arguments);
  std::string text;
  for (std::size_t start = 0; start < pattern.size(); ++start) {
    const std::size_t end = pattern[start] == '%'
                                ? pattern.find_first_not_of("+- #0123456789.*hlz", start + 1)
                                : std::string::npos;
    if (end == std::string::npos) {
      text += pattern[start];
    } else {
      text += converted_argument(pattern.substr(start, end - start + 1), values);
      start = end;
    }
  }
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
  return values.count();
}

}  // namespace softgpu::executor
