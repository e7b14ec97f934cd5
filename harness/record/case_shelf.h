#pragma once

#include "harness/model/results.h"

namespace gamut {

// Keeps the cases of a stored run in a packed form, which is far quicker to read again than JSON. A small run
// stays in memory, and the rest of a large one goes to a temporary file.
class CaseShelf {
 public:
  // All of a configuration's cases come before the next one's.
  void add(std::size_t configuration, const std::string& suite, const CaseResult& result);

  // The suites are in the order of their first cases.
  Strings suites_of(std::size_t configuration) const;
  void load(std::size_t configuration, ConfigurationResults& results) const;

 private:
  struct Slot {
    Strings suites;
    std::vector<std::size_t> cases_in_suite;
    std::string bytes;  // These are in the file instead, if `spilled_size` is not 0.
    std::size_t spilled_at = 0;
    std::size_t spilled_size = 0;
  };

  void put_away(Slot& slot);

  std::vector<Slot> slots_;
  std::size_t bytes_in_memory_ = 0;
  std::optional<SpillFile> file_;
};

}  // namespace gamut
