#include "harness/pipeline/records.h"

#include <future>

#include "harness/pipeline/execution.h"
#include "harness/pipeline/output_folder.h"
#include "harness/record/junit.h"
#include "harness/record/provenance.h"
#include "harness/record/results_json.h"
#include "harness/report/page/page.h"
#include "harness/support/terminal.h"

namespace gamut {

void write_record(const fs::path& file, std::string_view text) {
  const FileLock one_writer_at_a_time(file.parent_path() / kRecordsLock);
  own_records(file.parent_path()).write(file, text);
}

RunReport write_records(const RunView& run, const fs::path& out, const Context& context) {
  // After Ctrl-C, each worker writes the records.
  const FileLock one_writer_at_a_time(out / kRecordsLock);
  const OwnFiles own = own_records(out);
  remove_abandoned_drafts(out);
  auto report_and_junit = std::async(std::launch::async, [&] {
    return std::pair(RunReport(run, context.data), junit_xml(run, context.data));
  });
  // The page shows only what results.json has. That file is known by its contents, and so needs no checksum.
  ReportPage page;
  const fs::path results_file = out / "results.json";
  const std::string outline =
      write_results_json(run, context.data, results_file, std::bind_front(&ReportPage::add, &page));
  auto [report, junit] = report_and_junit.get();
  own.write(out / "junit.xml", junit);
  own.write(out / "table.txt", provenance_text(run.outline()) + report.table());
  own.write(out / "summary.md", report.markdown() + provenance_markdown(run.outline()));
  own.write(out / "calls.txt", report.calls());
  own.write(out / "report.html",
            std::move(page).html({read_outline(outline, results_file)}, context.installation));
  return std::move(report);
}

std::string closing_text(const RunReport& report, const Arguments& arguments) {
  return for_terminal(printable(arguments.plan.is_verbose ? report.table() : report.in_brief())) +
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
