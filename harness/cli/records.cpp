#include "harness/cli/records.h"

#include "harness/cli/execution.h"
#include "harness/page/page.h"
#include "harness/plan/plan_secrets.h"
#include "harness/record/journal.h"
#include "harness/report/calls.h"
#include "harness/report/colour.h"
#include "harness/report/provenance_text.h"
#include "harness/report/table.h"
#include "harness/support/progress.h"

namespace gamut {

void hide_secrets(ConfigurationResults& results) {
  const Secrets secrets = results.configuration.launch.secrets();
  hide_secrets(results.configuration, secrets);
  for (SuiteResults& suite : results.suites) {
    for (CaseResult& result : suite.cases) hide_secrets(result, secrets);
  }
}

void hide_secrets(Results& results) {
  for (ConfigurationResults& configuration : results.configurations) hide_secrets(configuration);
}

void write_record(const fs::path& file, std::string_view text) {
  const FileLock one_writer_at_a_time(file.parent_path() / kRecordsLock);
  own_records(file.parent_path()).write(file, text);
}

void write_records(const Results& results, const fs::path& out, const Context& context) {
  // Ctrl-C in a run has each worker write them.
  const FileLock one_writer_at_a_time(out / kRecordsLock);
  const OwnFiles own = own_records(out);
  own.write(out / "results.json", results_json(results, context.knowledge));
  own.write(out / "junit.xml", junit_xml(results, context.knowledge));
  own.write(out / "table.txt", provenance_text(results) + results_table(results, context.knowledge));
  own.write(out / "summary.md", results_markdown(results, context.knowledge) + provenance_markdown(results));
  own.write(out / "calls.txt", calls_table(results));
  own.write(out / "report.html", report_page({out}, context.installation));
}

std::string run_report(const Results& results, const Arguments& arguments, const Context& context) {
  const auto report = arguments.plan.is_verbose ? results_table : results_in_brief;
  return for_terminal(printable(report(results, context.knowledge))) +
         "Report: " + (fs::path(arguments.out) / "report.html").string() + "\n";
}

void catch_up(const fs::path& run, const Context& context) {
  if (std::error_code ignored; !fs::exists(run / kUnderWay, ignored)) return;
  try {
    record_saved_plan(folder_for_records(run, Writer::run), context);
    announce("the run in " + run.string() + " has not ended; these are its results so far");
  } catch (const std::runtime_error& error) {
    announce("the run in " + run.string() +
             " has not ended, and its journals cannot be added: " + error.what());
  }
}

}  // namespace gamut
