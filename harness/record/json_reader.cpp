#include "harness/record/json_reader.h"

#include <rapidjson/error/en.h>

#include <algorithm>

#include "harness/support/errors.h"

namespace gamut {
namespace {

constexpr const char* kCutOff =
    "the file is cut off here; a `gamut run --resume` into its folder writes it again";

// A file with this many cases is counted to its end, so that one with too many is refused quickly.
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

JsonReader::JsonReader(fs::path file) : file_(std::move(file)), input_(file_) {
  refill();
  if (is_at_end_) reject("the file is empty");
}

JsonReader::JsonReader(fs::path file, std::string text) : file_(std::move(file)), text_(std::move(text)) {
  begin_piece(text_);
}

void JsonReader::refill() {
  // Lines are long, so searching for their ends is quicker than looking at each byte.
  const std::string_view passed(begin_, end_);
  for (std::size_t at = passed.find('\n'); at != std::string_view::npos; at = passed.find('\n', at + 1))
    ++lines_passed_;
  passed_ += static_cast<std::size_t>(end_ - begin_);
  next_ = begin_;
  if (passed_ - value_start_ > kLargestValue) reject("a value is larger than the limit of 64 MiB");
  if (passed_ > kLargestFile) reject("the file is larger than the limit of 4 GiB");
  text_.clear();
  begin_piece(input_ ? input_->read() : text_);
}

void JsonReader::begin_piece(const std::string& piece) {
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

// This goes by the size of the cases so far. A gzipped file's size says nothing.
bool JsonReader::may_have_too_many_cases() const {
  std::error_code ignored;
  const std::uintmax_t size = fs::file_size(file_, ignored);
  return size < Tell() || size / Tell() >= kMostCases / cases_;
}

void JsonReader::count_case() {
  ++cases_;
  if (cases_ > kMostCases ||
      (cases_ == kCasesBeforeCounting && may_have_too_many_cases() && has_more_cases_than(kMostCases, file_)))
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

template <typename Input>
rapidjson::ParseResult JsonReader::parse(Input& input) {
  document_.SetNull();
  document_.depth = 0;
  pool_.Clear();
  rapidjson::ParseResult parsed;
  const auto fill = [&](rapidjson::Document& /*document*/) {
    parsed = parser_.Parse<rapidjson::kParseStopWhenDoneFlag | rapidjson::kParseFullPrecisionFlag>(input,
                                                                                                   document_);
    return !parsed.IsError();
  };
  document_.Populate(fill);
  return parsed;
}

const rapidjson::Value& JsonReader::value() {
  value_start_ = Tell();
  // Nearly every value ends within the piece at hand, which is much quicker to parse than a stream of pieces.
  rapidjson::StringStream piece(next_);
  if (!parse(piece).IsError() && next_ + piece.Tell() < end_) {
    next_ += piece.Tell();
    return document_;
  }
  const rapidjson::ParseResult parsed = parse(*this);
  if (parsed.Code() == rapidjson::kParseErrorTermination)
    reject(fmt::format("nested deeper than the limit of {} levels", kDeepestValue));
  if (parsed.IsError())
    reject(is_at_end_ ? kCutOff
                      : std::string("this is not JSON: ") + rapidjson::GetParseError_En(parsed.Code()));
  return document_;
}

}  // namespace gamut
