#include "harness/plan/sweeper.h"

#include "harness/launch/suite_launch.h"
#include "harness/plan/launching.h"
#include "harness/plan/swept_cases.h"
#include "harness/support/errors.h"
#include "harness/support/interrupt.h"
#include "harness/support/terminal.h"

namespace gamut {
namespace {

Environment environment_to_read_back(const SweptSetting& setting, const SweepData& data) {
  Environment environment;
  Strings tunables;
  for (const auto& [tunable, value] : setting.readings) {
    tunables.push_back(tunable);
    for (const TunableFamily& family : data.families) {
      if (any_glob_matches(family.names, tunable))
        environment = merged(environment, family.reading_environment);
    }
  }
  if (!tunables.empty()) environment[protocol::kTunables] = join(tunables, ",");
  return environment;
}

Configuration under_setting(Configuration configuration, const SweptSetting& setting, const SweepData& data) {
  configuration.setting = setting.name;
  // The setting follows the transport, which is the second part of an id.
  configuration.id.insert(configuration.id.find('/', configuration.stack.size() + 1), "+" + setting.name);
  configuration.launch = with_switches(configuration.launch, setting.environment);
  configuration.launch.swept = setting.environment;
  configuration.launch.recipe.set(environment_to_read_back(setting, data));
  if (const std::string triggers = operations_to_avoid(setting, data); !triggers.empty())
    configuration.launch.recipe.set({{protocol::kTriggers, triggers}});
  std::erase_if(configuration.launch.inherited,
                [&](const auto& each) { return setting.environment.contains(each.first); });
  configuration.probe.notices.clear();
  // The matrix's `require` is about the stack as the user has it.
  configuration.required.must_pass.clear();
  configuration.required.known_defects.clear();
  configuration.required.readings = setting.readings;
  return configuration;
}

std::vector<Job> jobs_under(const SweptSetting& setting, const std::vector<Job>& jobs,
                            const Configuration& configuration, const SweepData& data) {
  std::vector<Job> affected;
  for (const Job& job : jobs) {
    std::vector<PlannedCase> cases = cases_under(setting, job.cases, configuration, data);
    if (!cases.empty())
      affected.push_back({0, job.suite, job.binary, job.level, std::move(cases), job.folder, job.inputs});
  }
  return affected;
}

void take_out_stopped_cases(std::vector<Job>& jobs, const Configuration& unswept,
                            std::set<std::string>& taken) {
  for (Job& job : jobs) {
    std::erase_if(job.cases, [&](const PlannedCase& planned) {
      const bool is_stopped = is_always_stopped(planned, unswept);
      if (is_stopped) taken.insert(planned.name);
      return is_stopped;
    });
  }
  std::erase_if(jobs, [](const Job& job) { return job.cases.empty(); });
}

bool launches_a_case(const SweptConfiguration& swept) {
  return std::ranges::any_of(swept.jobs, [](const Job& job) {
    return std::ranges::count(job.cases, "", &PlannedCase::withheld) != 0;
  });
}

}  // namespace

std::vector<SweptConfiguration> Sweeper::sweep(Configuration& unswept, const std::vector<Job>& jobs,
                                               const fs::path& probe) try {
  std::vector<Sweep> sweeps = inputs_.options.sweeps;
  // An algorithm is the same on every transport, so it is not repeated on those that Gamut only chose to try.
  if (!unswept.required.must_start) std::erase(sweeps, Sweep::algorithms);
  if (sweeps.empty() || unswept.fault != Fault::none) return {};
  if (inputs_.options.is_verbose) announce("asking " + unswept.id + " for its tunables");
  const Tunables tunables = ask_for_tunables(unswept, probe, inputs_);
  std::vector<SweptConfiguration> all;
  for (const Sweep each : sweeps) append(all, sweep(each, {unswept, jobs, probe}, tunables));
  return all;
} catch (const SetupError& error) {
  problems_.push_back(fmt::format("{} was not swept, since it did not list its tunables: {}", unswept.id,
                                  first_lines(error.what(), 1)));
  return {};
}

std::vector<SweptConfiguration> Sweeper::sweep(Sweep sweep, const Subject& subject,
                                               const Tunables& tunables) {
  Configuration& unswept = subject.configuration;
  const Strings& chosen = inputs_.options.settings;
  std::vector<SweptConfiguration> all;
  std::map<const SweepRule*, bool> confirmed;
  std::set<std::string> declined;
  std::set<std::string> stopped;
  for (const SweptSetting& setting : settings_to_sweep(sweep, unswept, tunables, inputs_)) {
    offered_.push_back(setting.name);
    if (!chosen.empty() && !any_glob_matches(chosen, setting.name)) continue;
    std::vector<Job> jobs = jobs_under(setting, subject.jobs, unswept, inputs_.data.sweeps);
    if (!inputs_.options.strict) take_out_stopped_cases(jobs, unswept, stopped);
    if (jobs.empty()) continue;
    if (!confirmed.contains(setting.rule)) confirmed[setting.rule] = is_confirmed(setting, subject);
    if (confirmed.at(setting.rule)) {
      all.push_back({under_setting(unswept, setting, inputs_.data.sweeps), std::move(jobs)});
    } else {
      declined.insert(setting.name);
    }
  }
  if (std::ranges::any_of(all, launches_a_case)) fruitful_.insert(sweep);
  unswept.probe.notices.push_back(
      fmt::format("The sweep of {} has {} on {}.", name(sweep), counted(all.size(), "setting"), unswept.id));
  if (!stopped.empty())
    unswept.probe.notices.push_back(
        fmt::format("The sweep of {} on {} leaves out {} that known defects always stop. --strict runs them.",
                    name(sweep), unswept.id, counted(stopped.size(), "case")));
  if (!declined.empty())
    unswept.probe.notices.push_back(
        fmt::format("Not swept on {}, since the MPI did not select the component: {}.", unswept.id,
                    some_of(declined, 3)));
  return all;
}

// A tunable keeps its value even if the MPI selects another component, so the MPI is asked which it selects.
bool Sweeper::is_confirmed(const SweptSetting& setting, const Subject& subject) const {
  const SweepRule& rule = *setting.rule;
  if (rule.confirmed_by.empty()) return true;
  LaunchRequest request{subject.configuration.launch.recipe,
                        subject.probe,
                        2,
                        {inputs_.data.cases.probe_host},
                        inputs_.matrix.limits};
  request.recipe.set(merged(setting.environment, rule.confirm_environment));
  const std::string said = join(launch(request).output_from(Transcript::kStart), "\n");
  throw_if_interrupted();
  return std::ranges::all_of(rule.confirmed_by, [&](const Regex& sign) { return sign.found_in(said); });
}

Strings Sweeper::unmet_requirements() const {
  for (const std::string& glob : inputs_.options.settings) {
    const auto matches = [&](const std::string& setting) { return glob_matches(glob, setting); };
    if (!offered_.empty() && std::ranges::none_of(offered_, matches))
      throw InputError(fmt::format("--setting: no stack of this run has a setting that matches '{}'{}",
                                   printable(glob), suggestion(glob, offered_)));
  }
  Strings problems = problems_;
  for (const Sweep sweep : inputs_.options.sweeps) {
    // With --setting, the user may have chosen settings of only one of the sweeps.
    if (!fruitful_.contains(sweep) && (inputs_.options.settings.empty() || fruitful_.empty()))
      problems.push_back(
          fmt::format("--sweep {} found no setting under which a chosen case can run", name(sweep)));
  }
  return problems;
}

}  // namespace gamut
