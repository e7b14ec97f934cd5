// A stored run may have more cases than fit into memory. So the steps that read a whole run take a view of
// it, and hold the cases of one configuration at a time.
#pragma once

#include <functional>
#include <memory>

#include "harness/model/results.h"

namespace gamut {

// Adds the cases to a copy of the configuration with this index. Several threads may call it at once.
using CaseLoader = std::function<void(std::size_t index, ConfigurationResults&)>;

// Each thread holds a configuration's cases, so more threads would cost more memory than they save time.
inline unsigned threads_on_run() {
  return std::min(usable_cores(), 4U);
}

class RunView {
 public:
  // Without a loader, the results have their cases. They must outlive the view.
  // NOLINTNEXTLINE(google-explicit-constructor): results in memory serve wherever a view does.
  RunView(const Results& results, CaseLoader loader = {}) : results_(results), loader_(std::move(loader)) {}

  // The outline has all but the cases.
  const Results& outline() const { return results_; }
  std::size_t size() const { return results_.configurations.size(); }

  std::shared_ptr<const ConfigurationResults> with_cases(std::size_t index) const {
    const ConfigurationResults& own = results_.configurations.at(index);
    if (!loader_) return {&own, [](const ConfigurationResults* /*not owned*/) {}};
    auto loaded = std::make_shared<ConfigurationResults>(own);
    loader_(index, *loaded);
    return loaded;
  }

  Results whole() const {
    Results all = results_;
    for (std::size_t index = 0; loader_ && index < size(); ++index) loader_(index, all.configurations[index]);
    return all;
  }

 private:
  const Results& results_;
  CaseLoader loader_;
};

}  // namespace gamut
