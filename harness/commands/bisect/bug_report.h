#pragma once

#include "harness/commands/bisect/evidence.h"
#include "harness/data_files/data_files.h"

namespace gamut {

struct BisectAnswer {
  std::string sentence;
  Strings notes;
  Point with;
  Point without;
  std::function<std::string(const Point&)> title;
};

// The report is Markdown, and is fit to be published.
std::string bug_report(const BisectAnswer& answer, Trials& trials, const Evidence& evidence,
                       const std::string& command_line, const Secrets& secrets, const DataFiles& data);

}  // namespace gamut
