#include "harness/page/case_store.h"

#include <rapidjson/writer.h>
#include <zlib.h>

#include <deque>
#include <unordered_map>
#include <utility>

namespace gamut {
namespace {

constexpr std::size_t kCasesInChunk = 4000;

using Writer = rapidjson::Writer<rapidjson::StringBuffer>;

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (; !bytes.empty(); bytes.remove_prefix(std::min<std::size_t>(3, bytes.size()))) {
    unsigned bits = 0;
    for (std::size_t i = 0; i < 3; ++i)
      bits = bits << 8 | (i < bytes.size() ? static_cast<unsigned char>(bytes[i]) : 0);
    for (std::size_t i = 0; i < 4; ++i) text += i <= bytes.size() ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

void write(Writer& writer, std::string_view text) {
  writer.String(text.data(), static_cast<unsigned>(text.size()));
}

}  // namespace

std::string packed(std::string_view json) {
  uLongf size = compressBound(json.size());
  std::string bytes(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(bytes.data()), &size, reinterpret_cast<const Bytef*>(json.data()),
                json.size(), 2) != Z_OK)
    throw std::bad_alloc();
  return base64(std::string_view(bytes).substr(0, size));
}

// A row has the numbers of its texts, in the order of FIELDS in page/data.js, and then its metrics and facts.
class CaseStore::Draft {
 public:
  Draft(std::size_t configuration, const std::string& suite) : chunk_{configuration, suite, {}, {}, ""} {
    writer_.StartArray();
    writer_.StartArray();
  }

  bool is_full() const { return cases_ >= kCasesInChunk; }

  void add(const CaseResult& result) {
    ++cases_;
    ++(result.expected() ? chunk_.expected : chunk_.unexpected).at(static_cast<std::size_t>(result.verdict));
    // All of a suite's reproducers begin alike.
    const std::string_view line = result.reproduce;
    const std::size_t cut = std::min(line.rfind("--gtest_filter="), line.size());
    Strings ways;
    for (const auto& [environment, verdict] : result.ways_round) {
      std::string& way = ways.emplace_back();
      for (const auto& [variable, value] : environment)
        way.append(variable).append("=").append(value).append(" ");
      way += "gave " + name(verdict);
    }
    writer_.StartArray();
    add_texts({result.name, name(result.verdict),
               result.advice && result.verdict == Verdict::pass ? "advice" : standing(result), result.detail,
               join(result.output, "\n"), line.substr(0, cut), line.substr(cut), join(result.diagnoses, " "),
               result.known.reason, join(result.calls, " "), result.traffic.path(), result.section,
               result.sampled_out, join(result.notes, "\n"), join(ways, "\n"), join(result.nodes, " ")});
    if (!result.metrics.empty() || !result.facts.empty()) add_findings(result);
    writer_.EndArray();
  }

  Chunk close() {
    writer_.EndArray();
    writer_.StartArray();
    for (const std::string& text : texts_) write(writer_, text);
    writer_.EndArray();
    writer_.EndArray();
    chunk_.data = packed({buffer_.GetString(), buffer_.GetSize()});
    return std::move(chunk_);
  }

 private:
  void add_texts(std::initializer_list<std::string_view> texts) {
    for (const std::string_view text : texts) writer_.Uint(number_of(text));
  }

  unsigned number_of(std::string_view text) {
    if (text.empty()) return 0;
    if (const auto known = numbers_.find(text); known != numbers_.end()) return known->second;
    const auto number = static_cast<unsigned>(texts_.size());
    return numbers_[texts_.emplace_back(text)] = number;
  }

  void add_findings(const CaseResult& result) {
    writer_.StartObject();
    for (const auto& [metric, value] : result.metrics) {
      write(writer_, metric);
      writer_.Double(value);
    }
    writer_.EndObject();
    writer_.StartObject();
    for (const auto& [fact, text] : result.facts) {
      write(writer_, fact);
      write(writer_, text);
    }
    writer_.EndObject();
  }

  Chunk chunk_;
  std::size_t cases_ = 0;
  std::deque<std::string> texts_{""};
  std::unordered_map<std::string_view, unsigned> numbers_;
  rapidjson::StringBuffer buffer_;
  Writer writer_{buffer_};
};

CaseStore::CaseStore() = default;
CaseStore::~CaseStore() = default;

void CaseStore::add(std::size_t configuration, const std::string& suite, const CaseResult& result) {
  if (std::exchange(configuration_, configuration) != configuration) close_all();
  std::unique_ptr<Draft>& draft = drafts_[suite];
  if (draft && draft->is_full()) chunks_.push_back(std::exchange(draft, nullptr)->close());
  if (!draft) draft = std::make_unique<Draft>(configuration, suite);
  draft->add(result);
}

void CaseStore::close_all() {
  for (const auto& [suite, draft] : std::exchange(drafts_, {})) chunks_.push_back(draft->close());
}

std::vector<Chunk> CaseStore::finish() {
  close_all();
  return std::move(chunks_);
}

}  // namespace gamut
