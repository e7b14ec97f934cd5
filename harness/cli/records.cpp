#include "harness/cli/records.h"

#include "harness/page/page.h"
#include "harness/plan/plan_file.h"
#include "harness/report/calls.h"
#include "harness/report/colour.h"
#include "harness/report/table.h"
#include "harness/support/progress.h"

namespace gamut {

void write_records(const Results& results, const fs::path& out, const Context& context) {
  // Ctrl-C in a run has each worker write them.
  const FileLock one_writer_at_a_time(out / "records.lock");
  replace_file(out / "results.json", results_json(results, context.knowledge));
  replace_file(out / "junit.xml", junit_xml(results, context.knowledge));
  replace_file(out / "table.txt", results_table(results, context.knowledge));
  replace_file(out / "summary.md", results_markdown(results, context.knowledge));
  replace_file(out / "calls.txt", calls_table(results));
  replace_file(out / "report.html", report_page({out}, context.installation));
}

std::string run_report(const Results& results, const Arguments& arguments, const Context& context) {
  const auto report = arguments.is_verbose ? results_table : results_in_brief;
  return for_terminal(printable(report(results, context.knowledge))) +
         "Report: " + (fs::path(arguments.out) / "report.html").string() + "\n";
}

void catch_up(const fs::path& run, const Context& context) {
  if (std::error_code ignored; !fs::exists(run / kUnderWay, ignored)) return;
  try {
    write_records(collect_results(load_plan(run), run, context.knowledge, Unstarted::missing), run, context);
    announce("the run in " + run.string() + " has not ended; these are its results so far");
  } catch (const std::runtime_error& error) {
    announce("the run in " + run.string() +
             " has not ended, and its journals cannot be added: " + error.what());
  }
}

void set_records_aside(const fs::path& out) {
  if (!fs::exists(out / "plan.json")) return;
  fs::remove(out / kUnderWay);
  for (const std::string name : {"results.json", "junit.xml", "table.txt", "summary.md", "calls.txt",
                                 "report.html", "compare.md", "compare.json"}) {
    if (fs::exists(out / name)) fs::rename(out / name, out / (name + ".previous"));
  }
}

}  // namespace gamut
