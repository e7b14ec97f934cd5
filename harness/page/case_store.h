// The cases of a page, in compressed chunks that the browser unpacks only when they are looked at.
#pragma once

#include <array>
#include <memory>

#include "harness/judge/result.h"

namespace gamut {

// Deflated, and in base64, in which nothing can end the element that holds it.
std::string packed(std::string_view json);

// Some cases of one suite on one configuration.
struct Chunk {
  std::size_t configuration = 0;
  std::string suite;
  std::array<std::size_t, kVerdictNames.size()> expected{};  // by verdict
  std::array<std::size_t, kVerdictNames.size()> unexpected{};
  std::string data;
};

class CaseStore {
 public:
  CaseStore();
  ~CaseStore();

  // All of a configuration's cases come before the next one's.
  void add(std::size_t configuration, const std::string& suite, const CaseResult& result);
  std::vector<Chunk> finish();

 private:
  class Draft;
  void close_all();

  std::size_t configuration_ = 0;
  std::map<std::string, std::unique_ptr<Draft>> drafts_;
  std::vector<Chunk> chunks_;
};

}  // namespace gamut
