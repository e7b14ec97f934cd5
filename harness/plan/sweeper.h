// A sweep repeats a configuration under each setting of the stack's own tunables.
#pragma once

#include "harness/plan/swept_settings.h"

namespace gamut {

struct SweptConfiguration {
  Configuration configuration;
  std::vector<Job> jobs;  // They are still those of the unswept configuration, but for their cases.
};

class Sweeper {
 public:
  explicit Sweeper(const PlanInputs& inputs) : inputs_(inputs) {}

  // Returns a configuration for each setting that affects one of the jobs' cases. `unswept` gets a notice of
  // what was swept.
  std::vector<SweptConfiguration> sweep(Configuration& unswept, const std::vector<Job>& jobs,
                                        const fs::path& probe);

  // Each sentence says what was to be swept and was not. Throws InputError for a --setting that matched
  // nothing.
  Strings unmet_requirements() const;

 private:
  struct Subject {
    Configuration& configuration;
    const std::vector<Job>& jobs;
    const fs::path& probe;
  };

  std::vector<SweptConfiguration> sweep(Sweep sweep, const Subject& subject, const Tunables& tunables);
  bool is_confirmed(const SweptSetting& setting, const Subject& subject) const;

  const PlanInputs& inputs_;
  std::set<Sweep> fruitful_;
  Strings offered_;  // These are the names of all settings, whether --setting chose them or not.
  Strings problems_;
};

}  // namespace gamut
