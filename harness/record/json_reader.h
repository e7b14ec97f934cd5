// A JsonReader walks a file that may be larger than memory. It holds only small values whole.
#pragma once

#include <rapidjson/document.h>

#include <functional>

#include "harness/support/text_file.h"

namespace gamut {

// Each error is an InputError that names the file and the line.
class JsonReader {
 public:
  static constexpr std::size_t kLargestValue = std::size_t{64} << 20;
  static constexpr int kDeepestValue = 32;
  static constexpr std::size_t kLargestFile = std::size_t{4} << 30;
  static constexpr std::size_t kMostConfigurations = 100'000;
  static constexpr std::size_t kMostCases = 2'000'000;

  explicit JsonReader(fs::path file);
  // This reads `text` in place of the file.
  JsonReader(fs::path file, std::string text);

  // These walk the object or the list that comes next. `visit` has to read one value.
  void for_each_member(const std::function<void(const std::string& key)>& visit);
  void for_each_element(const std::function<void()>& visit);
  // The value lasts until the next call.
  const rapidjson::Value& value();
  void expect_end();

  [[noreturn]] void reject(const std::string& cause) const;

  // These members make the reader an input stream of RapidJSON.
  using Ch = char;
  char Peek() const { return *next_; }
  char Take() {
    const char taken = *next_;
    if (++next_ >= end_) refill();
    return taken;
  }
  std::size_t Tell() const { return passed_ + static_cast<std::size_t>(next_ - begin_); }
  static char* PutBegin() { return nullptr; }
  static void Put(char /*unused*/) {}
  static std::size_t PutEnd(char* /*unused*/) { return 0; }

 private:
  // The parser recurses for each level, and stops when one of these handlers returns false.
  struct ShallowDocument : rapidjson::Document {
    using GenericDocument::GenericDocument;
    bool StartObject() { return ++depth <= kDeepestValue && GenericDocument::StartObject(); }
    bool StartArray() { return ++depth <= kDeepestValue && GenericDocument::StartArray(); }
    bool EndObject(unsigned size) { return --depth >= 0 && GenericDocument::EndObject(size); }
    bool EndArray(unsigned size) { return --depth >= 0 && GenericDocument::EndArray(size); }
    int depth = 0;
  };

  template <typename Input>
  rapidjson::ParseResult parse(Input& input);
  void refill();
  void begin_piece(const std::string& piece);
  bool may_have_too_many_cases() const;
  void count_case();
  bool skips(char expected);
  void expect(char expected);
  void for_each(char open, char close, const std::function<void()>& visit);

  fs::path file_;
  std::optional<TextFile> input_;
  std::string text_;
  const char* begin_ = "";  // These three point into the piece of the file that is being read.
  const char* next_ = begin_;
  const char* end_ = begin_;
  bool is_at_end_ = false;
  std::size_t passed_ = 0;
  std::size_t lines_passed_ = 0;
  std::size_t value_start_ = 0;
  int open_lists_ = 0;
  std::size_t cases_ = 0;
  static constexpr std::size_t kArenaSize = 1 << 18;
  std::vector<char> arena_ = std::vector<char>(kArenaSize);
  rapidjson::MemoryPoolAllocator<> pool_{arena_.data(), arena_.size()};
  ShallowDocument document_{&pool_};
  rapidjson::Reader parser_;
};

}  // namespace gamut
