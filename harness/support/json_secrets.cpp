#include "harness/support/json_secrets.h"

#include <set>

namespace gamut {

bool is_structural_key(std::string_view key) {
  static const std::set<std::string_view> keys{
      // Of a configuration and a job.
      "id", "stack", "transport", "placement", "device", "fault", "mpi", "versions", "device_transfer",
      "suite", "level", "folder", "logs", "plan", "inputs",
      // Of a case.
      "name", "verdict", "kind", "diagnosis", "diagnoses", "section", "calls", "path", "sampled_out",
      "excuse", "call", "kinds", "ids", "known_defect", "known_defects",
      // Patterns that choose cases.
      "cases", "except", "sample", "memory", "require"};
  return keys.contains(key);
}

bool has_free_keys(std::string_view key) {
  return key.ends_with("env") || key.ends_with("environment") || key == "switches" || key == "inherited" ||
         key == "facts";
}

}  // namespace gamut
