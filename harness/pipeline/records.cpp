#include "harness/pipeline/records.h"

#include "harness/pipeline/execution.h"
#include "harness/pipeline/output_folder.h"
#include "harness/record/junit.h"
#include "harness/record/provenance.h"
#include "harness/record/results_json.h"
#include "harness/report/page/page.h"
#include "harness/report/table.h"
#include "harness/support/terminal.h"

namespace gamut {

void write_record(const fs::path& file, std::string_view text) {
  const FileLock one_writer_at_a_time(file.parent_path() / kRecordsLock);
  own_records(file.parent_path()).write(file, text);
}

void write_records(const Results& results, const fs::path& out, const Context& context) {
  // After Ctrl-C, each worker writes the records.
  const FileLock one_writer_at_a_time(out / kRecordsLock);
  const OwnFiles own = own_records(out);
  own.write(out / "results.json", results_json(results, context.data));
  own.write(out / "junit.xml", junit_xml(results, context.data));
  own.write(out / "table.txt", provenance_text(results) + results_table(results, context.data));
  own.write(out / "summary.md", results_markdown(results, context.data) + provenance_markdown(results));
  own.write(out / "calls.txt", calls_table(results));
  own.write(out / "report.html", report_page({out}, context.installation));
}

std::string run_report(const Results& results, const Arguments& arguments, const Context& context) {
  const auto report = arguments.plan.is_verbose ? results_table : results_in_brief;
  return for_terminal(printable(report(results, context.data))) +
         "Report: " + (fs::path(arguments.out) / "report.html").string() + "\n";
}

void catch_up(const fs::path& run, const Context& context) {
  if (!path_exists(run / kUnderWay)) return;
  try {
    record_saved_plan(folder_for_records(run, Writer::run), context);
    announce("the run in " + run.string() + " has not ended; these are its results so far");
  } catch (const std::runtime_error& error) {
    announce("the run in " + run.string() +
             " has not ended, and its journals cannot be added: " + error.what());
  }
}

}  // namespace gamut
