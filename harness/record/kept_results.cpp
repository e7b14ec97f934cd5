#include "harness/record/kept_results.h"

#include <set>

#include "harness/record/journal.h"
#include "harness/record/plan_file.h"
#include "harness/support/errors.h"
#include "harness/support/terminal.h"

namespace gamut {
namespace {

constexpr const char* kFingerprintFile = "fingerprint";

// The digest covers all of the plan that could change a verdict, or the defect that is recognized in it.
std::string fingerprint(const WorkOrder& order) {
  const Configuration& whole = order.configuration;
  WorkOrder relevant{order.limits, false, {}, order.job};
  relevant.job.configuration = 0;
  Configuration& kept = relevant.configuration;
  kept.launch.inherited = whole.launch.inherited;
  kept.launch.recipe = whole.launch.recipe;
  kept.probe.versions = whole.probe.versions;
  kept.probe.failure.reason = whole.probe.failure.reason;
  kept.probe.libraries = whole.probe.libraries;
  kept.probe.no_device_cases = whole.probe.no_device_cases;
  kept.required.must_load = whole.required.must_load;
  // These decide which operations a generated program has.
  if (std::ranges::any_of(order.job.cases,
                          [](const PlannedCase& each) { return each.traits.is_generated; })) {
    kept.required.steering = whole.required.steering;
    kept.required.must_pass = whole.required.must_pass;
    kept.required.triggers_of_kernels = whole.required.triggers_of_kernels;
  }
  for (const KnownDefect& defect : whole.required.known_defects) {
    const auto is_covered = [&](const PlannedCase& planned) {
      return defect.covers(planned.name, planned.traits.memory) ||
             (planned.traits.is_generated && !defect.triggers.empty());
    };
    if (defect.covers(order.job.launch_case(), {}) || std::ranges::any_of(order.job.cases, is_covered))
      kept.required.known_defects.push_back(defect);
  }
  return Digest().add(work_order_text(relevant)).hex();
}

class PresentStamps {
 public:
  const std::string& of(const std::string& file) {
    if (!stamps_.contains(file)) stamps_[file] = content_stamp(file);
    return stamps_.at(file);
  }

  Stamps of(const Configuration& configuration) {
    Stamps stamps;
    for (const std::string& file : configuration.probe.loaded_files) stamps[file] = of(file);
    for (const std::string& file : configuration.probe.settings_files) stamps[file] = of(file);
    return stamps;
  }

 private:
  Stamps stamps_;
};

std::string what_changed(const WorkOrder& order, const fs::path& folder, PresentStamps& present) {
  if (!fs::exists(folder / kFingerprintFile)) return "nothing says what they were run with";
  const Stamps earlier = read_stamps(folder);
  for (const auto& [file, stamp] : earlier) {
    if (present.of(file) != stamp) return file + (present.of(file).empty() ? " is gone" : " has changed");
  }
  for (const std::string& file : order.configuration.probe.settings_files) {
    if (!earlier.contains(file)) return file + " is new";
  }
  if (read_file(folder / kFingerprintFile) != fingerprint(order))
    return "the settings, the cases or the suite's program have changed";
  // A link may lead to another version of a library while the old one is still there.
  for (const std::string& file : order.configuration.probe.loaded_files) {
    if (!earlier.contains(file)) return "the ranks now load " + file;
  }
  return "";
}

// A journal that cannot be read is dropped all the same.
std::size_t count_results(const fs::path& folder) try {
  const auto is_supported = [](const auto& each) { return each.second.verdict != Verdict::unsupported; };
  return static_cast<std::size_t>(std::ranges::count_if(Journal(folder).read().results, is_supported));
} catch (const InputError&) {
  return 0;
}

// The user chose `out`, so only what is plainly Gamut's is removed from it.
void remove_unplanned_jobs(const Plan& plan, const fs::path& out) {
  std::set<fs::path> planned;
  for (const Job& job : plan.jobs) planned.insert(out / job.folder);
  for (const std::string& name : names_in(out / "jobs")) {
    const fs::path folder = out / "jobs" / name;
    if (fs::exists(folder / "job.json") && !planned.contains(folder)) fs::remove_all(folder);
  }
}

}  // namespace

void prepare_job_folders(const Plan& plan, const fs::path& out, EarlierResults earlier,
                         const Secrets& secrets) {
  remove_unplanned_jobs(plan, out);
  PresentStamps present;
  std::map<std::string, std::size_t> dropped;
  for (const Job& job : plan.jobs) {
    const WorkOrder order = work_order(plan, job);
    const fs::path folder = out / job.folder;
    if (earlier == EarlierResults::keep_if_unchanged) {
      const std::string change = what_changed(order, folder, present);
      if (change.empty()) continue;
      dropped[change] += count_results(folder);
    }
    fs::remove_all(folder);
    fs::create_directories(folder);
    append_stamps(folder, present.of(order.configuration), secrets);
    replace_file(folder / kFingerprintFile, fingerprint(order));
  }
  for (const auto& [change, count] : dropped) {
    if (count != 0)
      announce(fmt::format("dropped {}, since {}", counted(count, "earlier result"),
                           printable(secrets.hidden_in(change))));
  }
}

std::size_t announce_kept_results(const Plan& plan, const fs::path& out, const JobIndexes& jobs_to_run) {
  std::size_t kept = 0;
  std::size_t index = 0;
  for (const Job& job : plan.jobs) {
    const Journal::Contents journal = Journal(out / job.folder).read();
    const bool runs_again = contains(jobs_to_run, index++);
    for (const auto& [case_name, result] : journal.results) {
      if (result.verdict == Verdict::unsupported) continue;
      // A job that resumes keeps its failures, and runs the rest again.
      if (!runs_again || (journal.resumes && is_failure(result.verdict))) ++kept;
    }
  }
  announce("kept " + counted(kept, "earlier result"));
  return kept;
}

}  // namespace gamut
