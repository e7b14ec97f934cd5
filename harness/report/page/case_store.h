// The page holds its cases in compressed chunks, which the browser unpacks only when they are looked at.
#pragma once

#include <array>
#include <deque>
#include <future>

#include "harness/model/result.h"

namespace gamut {

// The text is deflated and then put in base64, in which nothing can end the element that holds it.
std::string packed(std::string_view json);

struct Chunk {
  std::size_t configuration = 0;
  std::string suite;
  std::array<std::size_t, kVerdictCount> expected{};
  std::array<std::size_t, kVerdictCount> unexpected{};
  std::string data;
};

class CaseStore {
 public:
  // All of a configuration's cases come before the next one's. `json` is the case as results.json has it.
  void add(std::size_t configuration, const std::string& suite, const CaseResult& result,
           const std::string& json);
  std::vector<Chunk> finish();

 private:
  struct Draft {
    Chunk chunk;
    std::size_t cases = 0;
    std::string json;
  };

  void close(Draft& draft);
  void close_all();
  void take_oldest_packed();

  std::size_t configuration_ = 0;
  std::map<std::string, Draft> drafts_;  // The key is a suite.
  std::deque<std::future<Chunk>> packing_;
  std::vector<Chunk> chunks_;
};

}  // namespace gamut
