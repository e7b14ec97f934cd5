#include "harness/report/page/page.h"

#include <nlohmann/json.hpp>

#include "harness/report/page/case_store.h"
#include "harness/report/page/page_answer.h"

namespace gamut {
namespace {

using Json = nlohmann::json;

std::string row_label(const StoredRun& run, const Configuration& configuration) {
  if (run.results.shard) return "shards " + run.results.shard->plan.substr(0, 6);
  const std::string version = configuration.mpi_and_version();
  return run_label(run) + (version.empty() ? "" : ", " + version);
}

Json configurations_of(const std::vector<StoredRun>& runs) {
  Json list = Json::array();
  for (const StoredRun& run : runs) {
    for (const auto& [c, suites, stamps] : run.results.configurations) {
      list.push_back({{"id", c.id},
                      {"run", runs.size() == 1 ? "" : row_label(run, c)},
                      {"device", name(c.device)},
                      {"mpi", c.mpi},
                      {"versions", c.probe.versions},
                      {"claims", c.probe.claims},
                      {"env", without_secrets(merged(c.launch.inherited, c.launch.switches))},
                      {"libmpi", c.probe.libmpi},
                      {"emulation", c.launch.emulation},
                      {"blocked", c.probe.failure.reason}});
    }
  }
  return list;
}

std::string summary_of(const std::vector<StoredRun>& runs, const std::vector<Chunk>& chunks) {
  Json summary{
      {"configurations", configurations_of(runs)}, {"chunks", Json::array()}, {"diagnoses", Json::array()}};
  for (const Chunk& chunk : chunks)
    summary["chunks"].push_back({chunk.configuration, chunk.suite, chunk.expected, chunk.unexpected});
  for (const StoredRun& run : runs) {
    for (const Diagnosis& rule : run.diagnoses)
      summary["diagnoses"].push_back({rule.id, rule.cause, rule.confirm, rule.fix});
  }
  return summary.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string report_page(const std::vector<fs::path>& runs, const Installation& installation) {
  std::vector<StoredRun> stored;
  CaseStore store;
  PageAnswer answer;
  std::size_t first = 0;
  for (const fs::path& run : runs) {
    stored.push_back(
        read_run(run, [&](std::size_t configuration, const std::string& suite, const CaseResult& result) {
          store.add(first + configuration, suite, result);
          answer.add(first + configuration, result);
        }));
    first += stored.back().results.configurations.size();
  }
  const std::vector<Chunk> chunks = store.finish();

  const fs::path parts = installation.share / "data" / "page";
  std::string scripts =
      R"(<script type="text/plain" id="summary">)" + packed(summary_of(stored, chunks)) + "</script>\n";
  for (std::size_t i = 0; i < chunks.size(); ++i)
    scripts += fmt::format("<script type=\"text/plain\" id=\"chunk{}\">{}</script>\n", i, chunks[i].data);
  std::string script;
  for (const char* name : {"data.js", "elements.js", "charts.js", "case.js", "views.js"})
    script += read_file(parts / name);
  return fmt::format(fmt::runtime(read_file(parts / "page.html")),
                     fmt::arg("title", html_text(answer.answer(stored).heading())),
                     fmt::arg("style", read_file(parts / "page.css")),
                     fmt::arg("answer", answer.html(stored)), fmt::arg("data", scripts),
                     fmt::arg("script", script));
}

}  // namespace gamut
