#include "harness/report/page/case_store.h"

#include <fmt/format.h>
#include <zlib.h>

#include <utility>

#include "harness/record/results_json.h"

namespace gamut {
namespace {

constexpr std::size_t kCasesInChunk = 4000;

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

}  // namespace

std::string packed(std::string_view json) {
  uLongf size = compressBound(json.size());
  std::string bytes(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(bytes.data()), &size, reinterpret_cast<const Bytef*>(json.data()),
                json.size(), 2) != Z_OK)
    throw std::bad_alloc();
  return base64(std::string_view(bytes).substr(0, size));
}

// The page gets each case as results.json has it, beside two texts that it cannot work out by itself.
void CaseStore::add(std::size_t configuration, const std::string& suite, const CaseResult& result) {
  if (std::exchange(configuration_, configuration) != configuration) close_all();
  Draft& draft = drafts_[suite];
  if (draft.cases.size() >= kCasesInChunk) close(draft);
  draft.chunk.configuration = configuration;
  draft.chunk.suite = suite;
  auto& counts = result.expected() ? draft.chunk.expected : draft.chunk.unexpected;
  ++counts.at(static_cast<std::size_t>(result.verdict));
  const std::string column = memory_column(result.memory);
  const std::string known_column = contains(memory_columns(), column) ? column : "";
  draft.cases.push_back(
      fmt::format(R"(["{}","{}",{}])", standing(result), known_column, case_json(result, suite)));
}

void CaseStore::close(Draft& draft) {
  draft.chunk.data = packed("[" + join(draft.cases, ",") + "]");
  chunks_.push_back(std::exchange(draft, {}).chunk);
}

void CaseStore::close_all() {
  for (auto& [suite, draft] : drafts_) close(draft);
  drafts_.clear();
}

std::vector<Chunk> CaseStore::finish() {
  close_all();
  return std::move(chunks_);
}

}  // namespace gamut
