#pragma once

#include "harness/bisect/evidence.h"
#include "harness/knowledge/knowledge.h"
#include "harness/support/secrets.h"

namespace gamut {

struct BisectAnswer {
  std::string sentence;
  Strings notes;
  Point with;  // the two sides of the change
  Point without;
  std::function<std::string(const Point&)> title;
};

// In Markdown: versions, symptom, reproducer, and each point that was tested. It is fit to be published.
std::string bug_report(const BisectAnswer& answer, Trials& trials, const Evidence& evidence,
                       const std::string& command_line, const Secrets& secrets, const Knowledge& knowledge);

}  // namespace gamut
