#pragma once

#include "harness/data_files/installation.h"
#include "harness/report/page/case_store.h"
#include "harness/report/page/page_answer.h"

namespace gamut {

// report.html is one file, which needs no network.
class ReportPage {
 public:
  // Configurations are numbered on through all runs. `json` is the case as results.json has it.
  void add(std::size_t configuration, const std::string& suite, const CaseResult& result,
           const std::string& json);
  // The runs need not have their cases.
  std::string html(const std::vector<StoredRun>& runs, const Installation& installation) &&;

 private:
  CaseStore store_;
  PageAnswer answer_;
};

std::string report_page(const std::vector<fs::path>& runs, const Installation& installation);

}  // namespace gamut
