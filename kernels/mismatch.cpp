#include "kernels/mismatch.h"

#include <algorithm>
#include <array>
#include <iomanip>
#include <sstream>
#include <vector>

#include "kernels/launch.h"

namespace gamut {
namespace {

using Sample = std::vector<std::uint8_t>;

// A sample of this size holds two whole words, wherever it starts.
constexpr std::size_t kSampleSize = 24;

Sample read_sample(Span span, Memory memory, const WrongBytes& wrong) {
  Sample sample(std::min<std::size_t>(kSampleSize, wrong.last - wrong.first + 1));
  download({span.data + wrong.first, sample.size()}, memory, sample.data());
  return sample;
}

// Two words in a row from one pattern are no accident.
std::optional<std::string> recognize(const Sample& sample, std::size_t offset, const Pattern& expected) {
  for (std::size_t lead = 0; lead + 16 <= sample.size(); ++lead) {
    std::array<std::uint64_t, 2> words{};
    std::memcpy(words.data(), &sample[lead], sizeof words);
    const Pattern owner = Pattern::owner_of(words[0]);
    const std::uint64_t index = Pattern::index_of(words[0]);
    if (owner.word(index + 1) != words[1]) continue;

    const auto shift = static_cast<long long>(offset + lead) - static_cast<long long>(index * 8);
    const std::string shifted = shift == 0 ? "" : ", shifted by " + std::to_string(shift) + " bytes";
    if (owner.word(0) == expected.word(0)) return "this message" + shifted;
    if (owner.test_case() != expected.test_case()) return "data from outside this case's messages";
    return "message " + std::to_string(owner.message()) + " from rank " + std::to_string(owner.sender()) +
           shifted;
  }
  return std::nullopt;
}

std::string resemblance(const Sample& sample, const WrongBytes& wrong, const Pattern& expected) {
  if (wrong.untouched == wrong.count) return "bytes that were never written";
  if (sample.size() >= 4 && std::all_of(sample.begin(), sample.end(), [](auto byte) { return byte == 0; })) {
    return "zeros";
  }
  return recognize(sample, wrong.first, expected).value_or("corruption");
}

}  // namespace

std::string hex_bytes(const Sample& bytes) {
  std::ostringstream text;
  text << std::hex << std::setfill('0');
  for (std::size_t i = 0; i < std::min<std::size_t>(bytes.size(), 8); ++i) {
    text << (i == 0 ? "" : " ") << std::setw(2) << unsigned{bytes[i]};
  }
  return text.str();
}

std::optional<std::string> find_mismatch(Span span, Memory memory, const Pattern& expected) {
  const WrongBytes wrong = launch(Check{expected}, span, memory);
  if (wrong.count == 0) return std::nullopt;
  const Sample found = read_sample(span, memory, wrong);
  Sample wanted(found.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) wanted[i] = expected.byte(wrong.first + i);

  std::ostringstream text;
  text << wrong.count << " of " << span.size << " bytes wrong, first at offset " << wrong.first
       << ", last at " << wrong.last << ": expected " << hex_bytes(wanted) << ", found " << hex_bytes(found)
       << "; looks like " << resemblance(found, wrong, expected);
  return text.str();
}

}  // namespace gamut
