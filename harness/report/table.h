#pragma once

#include "harness/model/run_view.h"
#include "harness/report/answer.h"
#include "harness/report/findings.h"
#include "harness/support/terminal.h"

namespace gamut {

std::string acceptance_text(const std::vector<Judgement>& acceptance);

std::string device_heading(const Results& results);

// The texts about a run, from one pass over its cases.
class RunReport {
 public:
  RunReport(const RunView& run, const DataFiles& data);

  ExitStatus status() const { return answer_.status; }
  // The table has verdicts by configuration and by kind of memory, then the findings, then the answer.
  std::string table() const;
  std::string in_brief() const;
  std::string markdown() const;
  const std::string& calls() const { return calls_; }

 private:
  const DataFiles& data_;
  std::string heading_;
  Rows verdict_counts_;
  Rows by_memory_;
  Findings findings_;
  std::string calls_;
  Answer answer_;
};

}  // namespace gamut
