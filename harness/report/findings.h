#pragma once

#include <unordered_set>

#include "harness/data_files/data_files.h"
#include "harness/model/results.h"

namespace gamut {

enum class Shown { unexpected, all };

// A finding groups similar results, and gives what happened, the cause, the fix and a reproducer.
class Findings {
 public:
  // The names of cases, in the order in which they were first seen.
  struct Names {
    Strings first_few;
    std::unordered_set<std::string> all;

    void add(const std::string& name);
    std::string some() const;
  };

  struct Finding {
    CaseResult first;
    std::size_t cases = 0;
    Names names{};
    Strings configurations{};
    std::vector<TriedWorkaround> workarounds{};
    bool has_one_section = true;
    bool last_has_same_detail = true;
  };

  void add(const ConfigurationResults& results);
  std::string text(const DataFiles& data, Shown shown) const;

 private:
  std::string remarks_;
  std::vector<Finding> all_;
  std::map<std::string, std::size_t> places_;  // The key is a likeness.
};

std::string findings(const std::vector<ConfigurationResults>& results, const DataFiles& data, Shown shown);

std::string likeness(const CaseResult& result);

std::string causes_and_fixes(const Strings& diagnoses, const DataFiles& data);

}  // namespace gamut
