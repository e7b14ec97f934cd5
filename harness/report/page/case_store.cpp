#include "harness/report/page/case_store.h"

#include <resolv.h>
#include <zlib.h>

#include <utility>

namespace gamut {
namespace {

constexpr std::size_t kCasesInChunk = 4000;
constexpr std::size_t kMostChunksBeingPacked = 16;

}  // namespace

std::string packed(std::string_view json) {
  uLongf size = compressBound(json.size());
  std::vector<Bytef> bytes(size);
  if (compress2(bytes.data(), &size, reinterpret_cast<const Bytef*>(json.data()), json.size(), 2) != Z_OK)
    throw std::bad_alloc();
  std::string base64(2 * size + 4, '\0');
  base64.resize(b64_ntop(bytes.data(), size, base64.data(), base64.size()));
  return base64;
}

// The page gets each case as results.json has it, beside two texts that it cannot work out by itself.
void CaseStore::add(std::size_t configuration, const std::string& suite, const CaseResult& result,
                    const std::string& json) {
  if (std::exchange(configuration_, configuration) != configuration) close_all();
  Draft& draft = drafts_[suite];
  if (draft.cases >= kCasesInChunk) close(draft);
  draft.chunk.configuration = configuration;
  draft.chunk.suite = suite;
  auto& counts = result.expected() ? draft.chunk.expected : draft.chunk.unexpected;
  ++counts.at(static_cast<std::size_t>(result.verdict));
  const std::string column = memory_column(result.memory);
  static const Strings kColumns = memory_columns();
  const std::string known_column = contains(kColumns, column) ? column : "";
  draft.json += draft.cases++ == 0 ? "[" : ",";
  draft.json.append("[\"").append(standing(result)).append("\",\"").append(known_column).append("\",");
  draft.json.append(json).append("]");
}

// Packing takes a large share of the time, so other threads do it.
void CaseStore::close(Draft& draft) {
  if (packing_.size() >= kMostChunksBeingPacked) take_oldest_packed();
  packing_.push_back(std::async(std::launch::async, [whole = std::exchange(draft, {})]() mutable {
    whole.chunk.data = packed(whole.json += "]");
    return whole.chunk;
  }));
}

void CaseStore::take_oldest_packed() {
  chunks_.push_back(packing_.front().get());
  packing_.pop_front();
}

void CaseStore::close_all() {
  for (auto& [suite, draft] : drafts_) close(draft);
  drafts_.clear();
}

std::vector<Chunk> CaseStore::finish() {
  close_all();
  while (!packing_.empty()) take_oldest_packed();
  return std::move(chunks_);
}

}  // namespace gamut
