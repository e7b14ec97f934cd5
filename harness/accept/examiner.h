// Holds one configuration to one requirement.
#pragma once

#include "harness/accept/requirement.h"
#include "harness/record/results.h"

namespace gamut {

// Clear of the noise in two timings.
constexpr double kFasterThanStaging = 1.2;

struct MeasuredValue {
  double value = 0;
  std::string where;
};

// What the configurations of a requirement have shown, taken together.
struct Examination {
  Strings problems;
  std::set<std::string> levels;
  std::set<std::string> passed;
  std::set<std::string> unheeded_advice;
  std::set<std::string> patterns_found;  // those of `cases` that name a case of some configuration
  // By the pattern of `exclude` that takes them out.
  std::map<std::string, std::set<std::string>> excluded_cases;
  std::map<std::string, std::set<std::string>> excluded_suites;
  bool lacks_results = false;  // some case or suite did not run
  bool lacks_names = false;    // it is not known which cases some configuration has

  std::vector<MeasuredValue> latencies;
  std::vector<MeasuredValue> bandwidths;
  std::vector<MeasuredValue> speeds_over_staging;
  std::vector<MeasuredValue> node_counts;
};

// `left_out` is null for results that do not say what their run left out.
void examine_configuration(const Requirement& requirement, const ConfigurationResults& results,
                           const LeftOut* left_out, Examination& found);

}  // namespace gamut
