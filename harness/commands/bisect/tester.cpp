#include "harness/commands/bisect/tester.h"

#include "harness/plan/planner.h"
#include "harness/record/collect.h"
#include "harness/record/plan_secrets.h"
#include "harness/record/provenance.h"
#include "harness/stacks/conda.h"
#include "harness/support/errors.h"
#include "harness/support/interrupt.h"
#include "harness/work/watched_program.h"
#include "harness/work/worker.h"

namespace gamut {
namespace {

constexpr const char* kSkipDetail = "exited with status 125";

// If no launch got as far as a case, the result is the probe's failure.
CaseResult launch_result(const ConfigurationResults& results) {
  const Configuration& configuration = results.configuration;
  CaseResult worst;
  for (const SuiteResults& suite : results.suites) {
    if (configuration.is_blocked()) {
      worst = suite.cases.front();
      worst.verdict = configuration.probe.failure.verdict;
      return worst;
    }
    for (const CaseResult& result : suite.cases) {
      if (result.name == suite.job.launch_case() && is_failure(result.verdict)) return result;
      if (was_tested(result.verdict)) worst.verdict = Verdict::pass;
    }
  }
  return worst;
}

void note_build(const Configuration& configuration, Trial& trial) {
  trial.device = name(configuration.device);
  trial.versions = merged(trial.versions, configuration.named_versions());
  append(trial.hosts, configuration.launch.allocation);
  for (const RankPlace& rank : configuration.probe.ranks) trial.hosts.push_back(rank.host);
  Digest digest;
  digest.add(trial.build)
      .add(configuration.probe.loaded_files)
      .add(assignments(configuration.probe.versions));
  for (const OptionalLibrary& library : configuration.probe.libraries)
    digest.add(assignments(library.details));
  trial.build = digest.hex();
}

}  // namespace

Environment tool_environment(const Stack& stack, const StackSpec& spec) {
  Environment environment = stack.compile_environment;
  environment.erase("LC_ALL");
  const fs::path programs = stack.mpicxx.parent_path();
  if (programs != "/usr/bin") environment["PATH"] = programs.string() + ":" + variable("PATH", environment);
  // conda-forge's wrappers name compilers that their packages do not bring.
  for (const auto& [name, compiler] : Environment{
           {"OMPI_CC", "cc"}, {"MPICH_CC", "cc"}, {"OMPI_FC", "gfortran"}, {"MPICH_FC", "gfortran"}}) {
    if (!spec.conda.empty() && variable(name).empty()) environment[name] = compiler;
  }
  return environment;
}

Tester::Tester(Matrix matrix, PlanOptions options, BisectRequest request, const Context& context)
    : matrix_(std::move(matrix)),
      options_(std::move(options)),
      request_(std::move(request)),
      data_(context.data),
      installation_(context.installation) {
  options_.needs_cases = request_.command.program.empty();
  matrix_.suites = options_.needs_cases ? matrix_.mpi_suites() : Strings();
  for (Diagnosis& diagnosis : data_.diagnoses) diagnosis.workarounds.clear();
}

std::string Tester::wrong_build(const Configuration& configuration, const Candidate& candidate) const {
  if (!candidate.package.empty()) {
    const fs::path prefix = conda_environment(candidate.stack.conda, installation_.cache());
    const std::string reported =
        configuration.version_of(candidate.package == configuration.mpi ? "mpi" : candidate.package);
    if (!reported.empty() && !candidate.version.starts_with(reported) &&
        !reported.starts_with(candidate.version))
      return fmt::format("the ranks report {} {}", candidate.package, reported);
    const Strings libraries = conda_libraries(prefix, candidate.package);
    const auto is_loaded = [&](const std::string& file) {
      return contains(configuration.probe.loaded_files, file);
    };
    if (reported.empty() && !libraries.empty() && std::ranges::none_of(libraries, is_loaded))
      return "the ranks loaded no library of " + candidate.package;
  }
  if (candidate.prefix.empty()) return "";
  const auto is_its_own = [&](const std::string& file) { return is_within(file, candidate.prefix); };
  if (request_.part == "mpi" && !configuration.probe.libmpi.empty() &&
      !is_its_own(configuration.probe.libmpi))
    return fmt::format("the ranks loaded {}, which is not in {}", configuration.probe.libmpi,
                       candidate.prefix.string());
  // A user's command may load a library that the probe does not.
  if (request_.part == "library" && options_.needs_cases &&
      std::ranges::none_of(configuration.probe.loaded_files, is_its_own))
    return "the ranks loaded no library from " + candidate.prefix.string();
  if (options_.needs_cases && (request_.part == "kokkos" || request_.part == "hdf5") &&
      std::ranges::count(configuration.probe.libraries, request_.part, &OptionalLibrary::name) == 0)
    throw InputError(fmt::format("--part {}: none of the chosen cases uses it", request_.part));
  return "";
}

Results Tester::run_cases(const Plan& plan, const fs::path& folder) const {
  for (const Job& job : plan.jobs) {
    fs::create_directories(folder / job.folder);
    work(work_order(plan, job), folder / job.folder, data_);
  }
  return collect_results(plan, folder, data_, Unstarted::missing);
}

Results Tester::run_command(Plan plan, const Candidate& candidate, const fs::path& folder) const {
  for (Configuration& configuration : plan.configurations) {
    if (configuration.is_blocked()) continue;
    Environment& environment = configuration.launch.recipe.environment;
    if (!candidate.prefix.empty()) environment["GAMUT_PREFIX"] = candidate.prefix;
    if (request_.command.is_launched) {
      // This lets one program load each MPI in turn, unless it has an RPATH.
      const fs::path libraries = fs::path(configuration.probe.libmpi).parent_path();
      Environment& of_ranks = configuration.launch.recipe.rank_environment;
      Strings path = split(variable("LD_LIBRARY_PATH", merged(environment, of_ranks)), ':');
      path.push_back(libraries);
      if (!libraries.empty()) of_ranks["LD_LIBRARY_PATH"] = join(path, ":");
      continue;
    }
    const Stack stack = find_stack(candidate.stack, data_, installation_);
    environment =
        merged(environment, merged(tool_environment(stack, candidate.stack), configuration.launch.switches));
    if (!candidate.prefix.empty() && fs::is_directory(candidate.prefix / "bin"))
      environment["PATH"] = (candidate.prefix / "bin").string() + ":" + variable("PATH", environment);
  }
  return watch(plan, request_.command, folder, data_, installation_);
}

bool Tester::shows_wanted_symptom(const CaseResult& result, const Secrets& secrets) const {
  const std::string& wanted = request_.symptom;
  if (wanted.empty()) return false;
  if (contains(result.diagnoses, wanted) || wanted == name(result.verdict)) return true;
  const std::string text = result.detail + "\n" + join(result.output, "\n");
  // A result that was read from a journal has lost its secrets, so the pattern is tried without them too.
  const std::string as_written =
      secrets.replaced_in(wanted, "", [](const Secret&) { return Regex::escaped(kWithheld); });
  try {
    return Regex(wanted).found_in(text) || Regex(as_written).found_in(text);
  } catch (const std::invalid_argument&) {
    return false;  // A secret held a part of the pattern's syntax.
  }
}

// How a crash or a hang reads depends on the launcher's release, so only its diagnosis tells it from another.
Outcome Tester::outcome_of(const CaseResult& result, const Secrets& secrets) const {
  // An outcome is written down, and has to be the same when a search resumes from it.
  const std::string detail = secrets.hidden_in(result.detail);
  const std::string known = result.is_all_known() ? secrets.hidden_in(result.known.reason) : "";
  Outcome outcome{result.verdict, "", first_lines(detail, 6), {}, "", known, "", result.name};
  outcome.is_generated = !result.program().empty();
  if (!options_.needs_cases && result.detail.ends_with(kSkipDetail)) outcome.verdict = Verdict::blocked;
  if (!is_failure(outcome.verdict)) return outcome;
  for (const std::string& line : result.output) outcome.output.push_back(secrets.hidden_in(line));
  outcome.reproduce = secrets.hidden_in(result.reproduce);
  if (!result.diagnoses.empty()) outcome.diagnosis = result.diagnoses.front();
  const std::string first_line = first_lines(detail, 1);
  if (shows_wanted_symptom(result, secrets)) {
    outcome.sign = request_.symptom;
  } else if (!outcome.diagnosis.empty()) {
    outcome.sign = outcome.diagnosis;
  } else if (result.verdict == Verdict::crash || result.verdict == Verdict::hang) {
    outcome.sign = name(result.verdict);
  } else if (result.verdict == Verdict::noisy) {
    // The host's name, which stands in brackets, is left out.
    outcome.sign =
        line_shape(Regex(R"(printed: (?:\[[^\]]*\] *)*(.*))").capture(first_line).value_or(first_line));
  } else if (outcome.is_generated) {
    outcome.sign = effect_of(result.failures.front().kind);
  } else if (options_.needs_cases) {
    // What follows the first clause, such as the wrong bytes, varies from run to run.
    outcome.sign =
        line_shape(Regex(R"(^(?:(?:rank \d+|a rank): )?([^,:;(]+))").capture(first_line).value_or("fail"));
  } else {
    outcome.sign = first_line;
  }
  return outcome;
}

Plan Tester::plan_for(const Candidate& candidate, const PlanOptions& options) const {
  Matrix matrix = matrix_;
  StackSpec& stack = matrix.stacks.at(0) = candidate.stack;
  stack.require.clear();
  stack.optional = false;
  if (stack.transports.empty() && stack.ucx_tls.empty() && options_.transports.empty())
    stack.transports = {"default"};
  Plan plan = make_plan({matrix, options, data_, installation_});
  plan.strict = true;  // No case may be left out of a sample.
  note_secrets(matrix, plan);
  for (Configuration& configuration : plan.configurations) {
    if (!configuration.is_blocked())
      configuration.probe.failure.reason = wrong_build(configuration, candidate);
    if (request_.part != "mpi") configuration.required.libraries_from = candidate.prefix;
  }
  return plan;
}

std::optional<FailedCase> Tester::fail_again(const Candidate& candidate, const Outcome& outcome) const {
  PlanOptions options = options_;
  options.filters = {outcome.case_name};
  Plan plan = plan_for(candidate, options);
  std::erase_if(plan.jobs, [&](const Job& job) {
    return plan.configurations[job.configuration].id != outcome.configuration;
  });
  if (plan.jobs.empty() || plan.jobs.front().cases.empty()) return std::nullopt;
  const Job& job = plan.jobs.front();
  const TemporaryFolder folder;
  const Results results = run_cases(plan, folder.path());
  throw_if_interrupted();
  for (const ConfigurationResults& each : results.configurations) {
    for (const CaseResult* result : each.cases()) {
      if (result->name != outcome.case_name || !is_failure(result->verdict)) continue;
      return FailedCase{plan.configurations[job.configuration], *result,     job.cases.front().ranks,
                        this_origin({}, secrets_of(plan)),      plan.limits, candidate.stack};
    }
  }
  return std::nullopt;
}

Trial Tester::run(const Candidate& candidate, const fs::path& folder) const {
  const Plan plan = plan_for(candidate, options_);
  const Secrets secrets = secrets_of(plan);
  Trial trial;
  for (const Configuration& configuration : plan.configurations) note_build(configuration, trial);
  const Results results =
      options_.needs_cases ? run_cases(plan, folder) : run_command(plan, candidate, folder);
  throw_if_interrupted();

  std::string problem = "no case was chosen";
  for (const ConfigurationResults& each : results.configurations) {
    const std::string where = results.configurations.size() > 1 ? " on " + each.configuration.id : "";
    for (const SuiteResults& suite : each.suites) {
      for (const CaseResult& result : suite.cases) {
        Outcome outcome = outcome_of(result, secrets);
        outcome.configuration = each.configuration.id;
        // Two points pair a generated case only if its program is the same.
        const std::string program = outcome.is_generated ? " with the program " + result.program() : "";
        if (result.name != suite.job.launch_case()) trial.cases[result.name + program + where] = outcome;
        problem = name(outcome.verdict) + ": " + outcome.detail;
      }
    }
    trial.cases[kLaunch + where] = outcome_of(launch_result(each), secrets);
    if (!options_.needs_cases && !each.configuration.is_blocked() && problem.ends_with(kSkipDetail))
      trial.cases.erase(kLaunch + where);
  }
  if (std::ranges::none_of(trial.cases, [](const auto& entry) { return was_tested(entry.second.verdict); }))
    trial.problem = problem;
  return trial;
}

}  // namespace gamut
