#include "harness/record/json_reader.h"

#include <rapidjson/error/en.h>

#include <algorithm>

#include "harness/support/errors.h"

namespace gamut {
namespace {

constexpr std::size_t kArenaSize = 1 << 18;
constexpr const char* kCutOff =
    "the file is cut off here; a `gamut run --resume` into its folder writes it again";

// A file with this many cases is counted to its end, before its cases have filled the memory.
constexpr std::size_t kCasesBeforeCounting = 200'000;

// This counts a key that each case has once. The count is quick, and can only be too low.
bool has_more_cases_than(std::size_t limit, const fs::path& file) {
  constexpr std::string_view kKey = R"("suite":)";
  if (!is_file(file)) return false;
  TextFile input(file);
  std::size_t cases = 0;
  std::size_t passed = 0;
  for (std::string_view text = input.read(); !text.empty(); text = input.read()) {
    for (std::size_t at = text.find(kKey); at != std::string_view::npos; at = text.find(kKey, at + 1))
      ++cases;
    passed += text.size();
    if (cases > limit || passed > JsonReader::kLargestFile) break;
  }
  return cases > limit;
}

}  // namespace

JsonReader::JsonReader(fs::path file)
    : file_(std::move(file)),
      input_(file_),
      arena_(kArenaSize),
      pool_(arena_.data(), arena_.size()),
      document_(&pool_) {
  refill();
  if (is_at_end_) reject("the file is empty");
}

void JsonReader::refill() {
  lines_passed_ += static_cast<std::size_t>(std::count(begin_, end_, '\n'));
  passed_ += static_cast<std::size_t>(end_ - begin_);
  next_ = begin_;
  if (passed_ - value_start_ > kLargestValue) reject("a value is larger than the limit of 64 MiB");
  if (passed_ > kLargestFile) reject("the file is larger than the limit of 4 GiB");
  const std::string& piece = input_.read();
  is_at_end_ = piece.empty();
  begin_ = piece.c_str();
  next_ = begin_;
  end_ = begin_ + piece.size();
}

void JsonReader::reject(const std::string& cause) const {
  const auto line = lines_passed_ + static_cast<std::size_t>(std::count(begin_, next_, '\n')) + 1;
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
  const auto parse = [&](rapidjson::Document& /*document*/) {
    parsed =
        rapidjson::Reader().Parse<rapidjson::kParseStopWhenDoneFlag | rapidjson::kParseFullPrecisionFlag>(
            *this, document_);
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
