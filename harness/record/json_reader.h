// Walks a JSON file, plain or gzipped, that may be larger than memory. Only small values are held whole.
#pragma once

#include <rapidjson/document.h>

#include <functional>
#include <memory>

#include "harness/support/files.h"

struct gzFile_s;

namespace gamut {

// Each complaint is an InputError that names the file and the line.
class JsonReader {
 public:
  static constexpr std::size_t kLargestValue = std::size_t{64} << 20;
  static constexpr int kDeepestValue = 32;
  static constexpr std::size_t kLargestFile = std::size_t{4} << 30;  // once it is unpacked
  static constexpr std::size_t kMostConfigurations = 100'000;
  static constexpr std::size_t kMostCases = 2'000'000;

  explicit JsonReader(fs::path file);

  // For the object or list that comes next. `visit` has to read one value.
  void for_each_member(const std::function<void(const std::string& key)>& visit);
  void for_each_element(const std::function<void()>& visit);
  // It lasts until the next call.
  const rapidjson::Value& value();
  void expect_end();

  [[noreturn]] void reject(const std::string& cause) const;

  // RapidJSON's input stream.
  using Ch = char;
  char Peek() const { return *next_; }
  char Take() {
    const char taken = *next_;
    if (++next_ >= end_) refill();
    return taken;
  }
  std::size_t Tell() const { return passed_ + static_cast<std::size_t>(next_ - buffer_.data()); }
  static char* PutBegin() { return nullptr; }
  static void Put(char /*unused*/) {}
  static std::size_t PutEnd(char* /*unused*/) { return 0; }

 private:
  void refill();
  void count_case();
  bool skips(char expected);
  void expect(char expected);
  void for_each(char open, char close, const std::function<void()>& visit);

  fs::path file_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> input_;
  std::vector<char> buffer_;
  const char* next_;
  const char* end_;
  bool is_at_end_ = false;
  std::size_t passed_ = 0;
  std::size_t lines_passed_ = 0;
  std::size_t value_start_ = 0;
  int open_lists_ = 0;
  std::size_t cases_ = 0;
  std::vector<char> arena_;
  rapidjson::MemoryPoolAllocator<> pool_;
  rapidjson::Document document_;
};

}  // namespace gamut
