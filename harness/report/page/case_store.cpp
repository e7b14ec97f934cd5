#include "harness/report/page/case_store.h"

#include <resolv.h>
#include <zlib.h>

#include <utility>

#include "harness/record/results_json.h"

namespace gamut {
namespace {

constexpr std::size_t kCasesInChunk = 4000;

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
void CaseStore::add(std::size_t configuration, const std::string& suite, const CaseResult& result) {
  if (std::exchange(configuration_, configuration) != configuration) close_all();
  Draft& draft = drafts_[suite];
  if (draft.cases.size() >= kCasesInChunk) close(draft);
  draft.chunk.configuration = configuration;
  draft.chunk.suite = suite;
  auto& counts = result.expected() ? draft.chunk.expected : draft.chunk.unexpected;
  ++counts.at(static_cast<std::size_t>(result.verdict));
  const std::string column = memory_column(result.memory);
  static const Strings kColumns = memory_columns();
  const std::string known_column = contains(kColumns, column) ? column : "";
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
