#include "harness/record/json_reader.h"

#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <zlib.h>

#include <algorithm>

#include "harness/support/errors.h"

namespace gamut {
namespace {

constexpr std::size_t kBufferSize = 1 << 18;
constexpr const char* kCutOff =
    "the file is cut off here; a `gamut run --resume` into its folder writes it again";

// A file with this many cases is counted to its end, before its cases have filled the memory.
constexpr std::size_t kCasesBeforeCounting = 200'000;

// A quick count of a key that each case has once. It can only be too low.
bool has_more_cases_than(std::size_t limit, const fs::path& file) {
  constexpr std::string_view kKey = R"("suite":)";
  if (std::error_code ignored; !fs::is_regular_file(file, ignored)) return false;
  const std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> input(gzopen(file.c_str(), "rbe"), gzclose);
  std::vector<char> buffer(kBufferSize);
  std::size_t cases = 0;
  for (std::size_t passed = 0; input && cases <= limit && passed <= JsonReader::kLargestFile;
       passed += kBufferSize) {
    const int count = gzread(input.get(), buffer.data(), kBufferSize);
    if (count <= 0) break;
    const std::string_view text(buffer.data(), static_cast<std::size_t>(count));
    for (std::size_t at = text.find(kKey); at != std::string_view::npos; at = text.find(kKey, at + 1))
      ++cases;
  }
  return cases > limit;
}

// Passes a value on to a document, unless it is nested too deeply.
struct DepthGuard {
  rapidjson::Document& to;
  int depth = 0;

  bool Null() { return to.Null(); }
  bool Bool(bool value) { return to.Bool(value); }
  bool Int(int value) { return to.Int(value); }
  bool Uint(unsigned value) { return to.Uint(value); }
  bool Int64(std::int64_t value) { return to.Int64(value); }
  bool Uint64(std::uint64_t value) { return to.Uint64(value); }
  bool Double(double value) { return to.Double(value); }
  bool RawNumber(const char* text, unsigned size, bool copy) { return to.RawNumber(text, size, copy); }
  bool String(const char* text, unsigned size, bool copy) { return to.String(text, size, copy); }
  bool Key(const char* text, unsigned size, bool copy) { return to.Key(text, size, copy); }
  bool StartObject() { return ++depth <= JsonReader::kDeepestValue && to.StartObject(); }
  bool StartArray() { return ++depth <= JsonReader::kDeepestValue && to.StartArray(); }
  bool EndObject(unsigned size) { return --depth, to.EndObject(size); }
  bool EndArray(unsigned size) { return --depth, to.EndArray(size); }
};

}  // namespace

JsonReader::JsonReader(fs::path file)
    : file_(std::move(file)),
      input_(gzopen(file_.c_str(), "rbe"), gzclose),
      buffer_(kBufferSize + 1),
      next_(buffer_.data()),
      end_(next_),
      arena_(kBufferSize),
      pool_(arena_.data(), arena_.size()),
      document_(&pool_) {
  if (!input_) throw InputError(fmt::format("{}: cannot read it: {}", file_.string(), std::strerror(errno)));
  refill();
  const std::string_view start(next_, end_);
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff"))
    reject("this is UTF-16; save it as UTF-8");
  if (start.empty()) reject("the file is empty");
  for (int byte = 0; byte < 3 && start.starts_with("\xef\xbb\xbf"); ++byte) Take();
}

void JsonReader::refill() {
  const char* begin = buffer_.data();
  lines_passed_ += static_cast<std::size_t>(std::count(begin, end_, '\n'));
  passed_ += static_cast<std::size_t>(end_ - begin);
  next_ = end_ = begin;
  if (passed_ - value_start_ > kLargestValue) reject("a value is larger than the limit of 64 MiB");
  if (passed_ > kLargestFile) reject("the file is larger than the limit of 4 GiB");
  const int count = gzread(input_.get(), buffer_.data(), kBufferSize);
  int error = Z_OK;
  const char* cause = gzerror(input_.get(), &error);
  if (count <= 0 && error != Z_OK)
    reject(error == Z_BUF_ERROR ? kCutOff : std::string("cannot read it: ") + cause);
  is_at_end_ = count <= 0;
  end_ += std::max(count, 0);
  buffer_[std::max(count, 0)] = '\0';
}

void JsonReader::reject(const std::string& cause) const {
  const auto line = lines_passed_ + static_cast<std::size_t>(std::count(buffer_.data(), next_, '\n')) + 1;
  throw InputError(fmt::format("{}:{}: {}", file_.string(), line, printable(cause)));
}

bool JsonReader::skips(char expected) {
  rapidjson::SkipWhitespace(*this);
  return Peek() == expected && Take() == expected;
}

void JsonReader::expect(char expected) {
  if (!skips(expected))
    reject(is_at_end_ ? kCutOff
                      : fmt::format("these are not Gamut's results: a '{}' was expected", expected));
}

void JsonReader::expect_end() {
  rapidjson::SkipWhitespace(*this);
  if (!is_at_end_) reject("there is more after the end of the results");
}

void JsonReader::for_each(char open, char close, const std::function<void()>& visit) try {
  expect(open);
  if (skips(close)) return;
  do visit();
  while (skips(','));
  expect(close);
} catch (const std::bad_alloc&) {
  reject("there is not enough memory to read it");
}

void JsonReader::for_each_element(const std::function<void()>& visit) {
  // The outer lists hold configurations, and the lists within them hold cases.
  const bool holds_cases = ++open_lists_ > 1;
  std::size_t count = 0;
  for_each('[', ']', [&] {
    if (holds_cases) count_case();
    if (!holds_cases && ++count > kMostConfigurations)
      reject(fmt::format("it has more than the limit of {} configurations", kMostConfigurations));
    visit();
  });
  --open_lists_;
}

void JsonReader::count_case() {
  ++cases_;
  if (cases_ > kMostCases || (cases_ == kCasesBeforeCounting && has_more_cases_than(kMostCases, file_)))
    reject(fmt::format("it has more than the limit of {} cases", kMostCases));
}

void JsonReader::for_each_member(const std::function<void(const std::string& key)>& visit) {
  for_each('{', '}', [&] {
    const rapidjson::Value& key = value();
    if (!key.IsString()) reject("a key in quotes was expected");
    expect(':');
    visit(std::string(key.GetString(), key.GetStringLength()));
  });
}

const rapidjson::Value& JsonReader::value() {
  document_.SetNull();
  pool_.Clear();
  value_start_ = Tell();
  rapidjson::ParseResult parsed;
  const auto parse = [&](rapidjson::Document& document) {
    DepthGuard guard{document};
    parsed =
        rapidjson::Reader().Parse<rapidjson::kParseStopWhenDoneFlag | rapidjson::kParseFullPrecisionFlag>(
            *this, guard);
    return !parsed.IsError();
  };
  document_.Populate(parse);
  if (parsed.Code() == rapidjson::kParseErrorTermination)
    reject(fmt::format("nested deeper than the limit of {} levels", kDeepestValue));
  if (parsed.IsError())
    reject(is_at_end_ ? kCutOff
                      : std::string("this is not JSON: ") + rapidjson::GetParseError_En(parsed.Code()));
  return document_;
}

}  // namespace gamut
