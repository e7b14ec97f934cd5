#include "harness/pipeline/output_folder.h"

#include "harness/record/journal.h"
#include "harness/record/stored.h"
#include "harness/support/errors.h"

namespace gamut {
namespace {

constexpr std::array kRecords{"results.json", "junit.xml",   "table.txt",  "summary.md",
                              "calls.txt",    "report.html", "compare.md", "compare.json"};
constexpr std::array kPlanFiles{"plan.json", "CTestTestfile.cmake", "gpus.json",
                                "selection", "tests-to-run",        kUnderWay};
constexpr const char* kPrevious = ".previous";
// Files with this ending hold the *.previous of the run before the last, until a new run has certainly begun.
constexpr const char* kOlder = ".previous.gamut-older";
constexpr const char* kListOfRecords = ".gamut-records";

// Results are also known by their contents, since a file that was cut off has to be written again.
bool is_results_file(const fs::path& file) {
  return Regex(R"(^\{\s*"schema":\s*\d+,\s*"exit_status":)").found_in(beginning_of(file));
}

bool holds_plan(const fs::path& out) {
  return beginning_of(out / "CTestTestfile.cmake").starts_with("# Written by gamut") ||
         beginning_of(out / "plan.json").find("\"absent_stacks\":") != std::string::npos;
}

// A folder from a released Gamut may have no list of its records.
bool holds_unlisted_records(const fs::path& out) {
  if (fs::exists(out / kListOfRecords)) return false;
  return holds_plan(out) || (fs::exists(out / kRecordsLock) && is_results_file(out / "results.json"));
}

bool is_own_record(const fs::path& file, const OwnFiles& own) {
  if (is_results_file(file) || is_report_page(file) || own.holds(file)) return true;
  // A full disk or a crash can leave a record empty, and then there is nothing to lose.
  return own.has_list() && fs::is_regular_file(file) && fs::is_empty(file);
}

void check_records(const fs::path& out) {
  if (holds_unlisted_records(out)) return;
  const OwnFiles own(out / kListOfRecords);
  for (const std::string name : kRecords) {
    for (const fs::path& file : {out / name, out / (name + kPrevious)}) {
      if (is_taken(file) && !is_own_record(file, own)) refuse_to_overwrite(file);
    }
  }
}

void check_plan_files(const fs::path& out) {
  for (const char* name : kPlanFiles) {
    if (is_taken(out / name) && !holds_plan(out)) refuse_to_overwrite(out / name);
  }
  // A run removes the folders of jobs that it does not plan.
  const Regex job_name("-[0-9a-f]{6}$");
  for (const fs::path file : files_matching(out / "jobs", "*/job.json")) {
    if (!job_name.found_in(file.parent_path().string())) refuse_to_overwrite(file);
  }
}

// Returns the kind of command that wrote the results in `out`, if there are any.
std::optional<Writer> writer_of(const fs::path& out) try {
  if (holds_plan(out)) return Writer::run;
  bool has_own_logs = false;
  const StoredRun outline = read_run(
      out, [](std::size_t /*configuration*/, const std::string& /*suite*/, CaseResult&& /*result*/) {});
  for (const ConfigurationResults& configuration : outline.results.configurations) {
    for (const SuiteResults& suite : configuration.suites)
      has_own_logs = has_own_logs || suite.job.folder.starts_with("watch/");
  }
  return has_own_logs ? Writer::watch : Writer::merge;
} catch (const InputError&) {
  return std::nullopt;
}

void check_watch_logs(const fs::path& out) {
  if (fs::exists(out / kRecordsLock)) return;
  for (const std::string& log : files_matching(out / "watch", std::string("[0-9]*/") + kLogName))
    refuse_to_overwrite(log);
}

// A complaint starts with where the mistake is: a flag, or a file and its line.
bool is_about_a_flag(const std::exception& error) {
  return dynamic_cast<const InputError*>(&error) != nullptr &&
         std::string_view(error.what()).starts_with("--");
}

void rename_if_there(const fs::path& from, const fs::path& to) {
  if (is_taken(from)) fs::rename(from, to);
}

}  // namespace

fs::path output_folder(const std::string& name) {
  fs::path out = fs::absolute(name).lexically_normal();
  std::error_code error;
  fs::create_directories(out, error);
  if (error) throw InputError("--out: cannot create " + out.string() + ": " + error.message());
  if (fs::exists(out / "CMakeCache.txt"))
    throw InputError("--out: " + out.string() + " is a CMake build folder; name a folder inside it");
  return out;
}

fs::path folder_for_records(const std::string& name, Writer writer) {
  fs::path out = output_folder(name);
  check_records(out);
  if (writer == Writer::run) {
    check_plan_files(out);
  } else if (writer_of(out).value_or(writer) != writer) {
    throw InputError("--out: " + out.string() + " holds a run of its own, which would be lost");
  }
  if (writer == Writer::watch) check_watch_logs(out);
  return out;
}

OwnFiles own_records(const fs::path& out) {
  OwnFiles own(out / kListOfRecords);
  if (!holds_unlisted_records(out)) return own;
  for (const std::string name : kRecords) {
    own.adopt(out / name);
    own.adopt(out / (name + kPrevious));
  }
  return own;
}

void remove_abandoned_drafts(const fs::path& out) {
  for (const std::string& file : files_matching(out, std::string("results.json") + kDraftMark + "*"))
    fs::remove(file);
}

bool is_report_page(const fs::path& file) {
  return beginning_of(file).find("\n<title>Gamut: ") != std::string::npos;
}

void check_baseline_is_elsewhere(const fs::path& baseline, const fs::path& out) {
  const auto real = [](const fs::path& path) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path), ignored) / "";
  };
  const fs::path results = real(fs::is_directory(baseline) ? baseline / "results.json" : baseline);
  const fs::path own = real(out) / "results.json";
  if (real(baseline) == real(out) || results == own / "" ||
      results == fs::path(own.string() + kPrevious) / "") {
    throw InputError("--baseline: a run into " + out.string() + " would replace its own baseline, " +
                     baseline.string() + "; copy the baseline to another folder, or choose another --out");
  }
}

void set_records_aside(const fs::path& out, const std::function<void()>& prepare) {
  const bool was_under_way = holds_plan(out) && fs::remove(out / kUnderWay);
  Strings moved;
  {
    const FileLock lock(out / kRecordsLock);
    own_records(out);
    for (const char* name : kRecords) {
      const std::string file = out / name;
      if (!is_taken(file)) continue;
      rename_if_there(file + kPrevious, file + kOlder);
      fs::rename(file, file + kPrevious);
      moved.push_back(file);
    }
  }
  const auto remove_older = [&] {
    for (const std::string name : kRecords) fs::remove(out / (name + kOlder));
  };
  try {
    prepare();
  } catch (const std::exception& error) {
    if (is_about_a_flag(error)) {
      for (const std::string& file : moved) {
        fs::rename(file + kPrevious, file);
        rename_if_there(file + kOlder, file + kPrevious);
      }
      if (was_under_way) replace_file(out / kUnderWay, "");
    }
    remove_older();
    throw;
  }
  remove_older();
}

}  // namespace gamut
