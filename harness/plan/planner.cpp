#include "harness/plan/planner.h"

#include <fmt/format.h>

#include <sstream>

#include "harness/knowledge/known_issues.h"
#include "harness/plan/probe.h"
#include "harness/stacks/compile.h"
#include "harness/support/progress.h"

namespace gamut {
namespace {

// A stack with its suites built, or the reason why that failed.
struct Prepared {
  std::optional<Stack> stack;
  std::map<std::string, BuiltSuite> built;
  std::map<std::string, std::vector<PlannedCase>> cases;
  std::string failure;
};

// One point of a stack's part of the matrix.
struct Point {
  std::string transport;
  std::string ucx_tls;
  std::string launcher;
};

bool matches_any(const std::string& pattern, const Strings& names) {
  return std::ranges::any_of(names, [&](const std::string& name) { return glob_matches(pattern, name); });
}

std::string folder_name(const std::string& test) {
  std::string plain = test.substr(0, 80);
  std::ranges::replace_if(
      plain, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.'; }, '-');
  return "jobs/" + plain + "-" + Digest().add(test).hex().substr(10);
}

class Planner {
 public:
  Planner(const Matrix& matrix, const PlanOptions& options, const Knowledge& knowledge,
          const Installation& installation)
      : matrix_(matrix), options_(options), knowledge_(knowledge), installation_(installation) {
    plan_.limits = matrix.limits;
    plan_.strict = options.strict;
    known_issues_ = read_known_issues(fs::canonical(installation.share / "known-issues.toml"), knowledge);
    for (const fs::path& file : matrix.known_issue_files) {
      for (KnownIssueEntry& entry : read_known_issues(file, knowledge))
        known_issues_.push_back(std::move(entry));
    }
  }

  Plan plan() && {
    for (const StackSpec& spec : matrix_.stacks) {
      if (const std::optional<Prepared> prepared = prepare(spec)) add_stack(spec, *prepared);
    }
    for (const std::string& transport : options_.transports) {
      if (std::ranges::count(plan_.configurations, transport, &Configuration::transport) == 0)
        throw InputError("--transport: no stack of this run lists " + transport);
    }
    return std::move(plan_);
  }

 private:
  // Nothing for an optional stack that is not there.
  std::optional<Prepared> prepare(const StackSpec& spec) {
    Prepared prepared;
    try {
      prepared.stack = find_stack(spec, knowledge_, installation_);
      prepared.built =
          build_suites(matrix_.suites, *prepared.stack, spec, installation_, options_.parallel_jobs);
      for (const std::string& suite : matrix_.suites)
        prepared.cases[suite] = list_cases(prepared.built.at(suite), *prepared.stack, spec);
    } catch (const AbsentStack& absent) {
      announce(absent.what());
      plan_.absent_stacks.push_back(spec.name);
      return std::nullopt;
    } catch (const SetupError& error) {
      prepared.failure = error.what();
      announce(spec.name + " is blocked: " + prepared.failure);
    }
    return prepared;
  }

  std::vector<PlannedCase> list_cases(const BuiltSuite& suite, const Stack& stack,
                                      const StackSpec& spec) const {
    Environment environment = stack.environment;
    if (spec.environment.contains("LD_LIBRARY_PATH"))
      environment["LD_LIBRARY_PATH"] = spec.environment.at("LD_LIBRARY_PATH");
    const Captured listing = capture({{suite.binary, "--gamut-list"}, environment});
    if (!listing.exit.ok())
      throw SetupError(
          fmt::format("{}: the suites do not start:\n{}", spec.where, first_lines(listing.err, 8)));
    std::vector<PlannedCase> cases;
    std::istringstream lines(listing.out);
    for (PlannedCase planned; lines >> planned.ranks >> planned.name;) {
      if (options_.filters.empty() || any_glob_matches(options_.filters, planned.name))
        cases.push_back(planned);
    }
    return cases;
  }

  std::vector<Point> points(const StackSpec& spec, const Prepared& prepared) const {
    Strings transports = spec.transports;
    if (transports.empty() && !options_.transports.empty()) transports = options_.transports;
    if (transports.empty() && prepared.failure.empty()) transports = offered_names(*prepared.stack);
    if (transports.empty()) transports = {"default"};
    std::vector<Point> all;
    for (const std::string& transport : transports) {
      if (!options_.transports.empty() && !contains(options_.transports, transport)) continue;
      for (const std::string& tls :
           transport == "ucx" && !spec.ucx_tls.empty() ? spec.ucx_tls : Strings{""}) {
        for (const std::string& launcher : spec.launchers) all.push_back({transport, tls, launcher});
      }
    }
    return all;
  }

  Strings offered_names(const Stack& stack) const {
    Strings names;
    for (const Transport* transport : stack.transports(knowledge_)) names.push_back(transport->name);
    return names;
  }

  const Transport& find_transport(const Point& point, const StackSpec& spec, const Stack& stack) const {
    for (const Transport* transport : stack.transports(knowledge_)) {
      if (transport->name == point.transport) return *transport;
    }
    throw SetupError(fmt::format("{}: this MPI has no transport '{}'; it has {}", spec.where, point.transport,
                                 join(offered_names(stack), ", ")));
  }

  LaunchRecipe launch_recipe(const std::string& name, const Stack& stack, const Environment& switches,
                             const std::string& device) const {
    const auto launcher = std::ranges::find_if(knowledge_.launchers, [&](const Launcher& candidate) {
      return candidate.name == name && candidate.recognized_by.found_in(stack.launcher_version);
    });
    if (launcher == knowledge_.launchers.end())
      throw SetupError(stack.mpirun.string() + " is not a launcher of the kind '" + name + "'");
    LaunchRecipe recipe{{stack.mpirun}, merged(stack.environment, launcher->environment), {}};
    append(recipe.launcher, launcher->arguments);
    append(recipe.launcher, matrix_.launcher_arguments);
    recipe.set(switches);
    if (device == "none") recipe.rank_environment["CUDA_VISIBLE_DEVICES"] = "";
    if (device == "soft") {
      if (installation_.softgpu.empty())
        throw SetupError("the device 'soft' needs a Gamut that was built with CUDA's headers");
      recipe.preload_softgpu(installation_.softgpu);
    }
    return recipe;
  }

  std::string choose_device(const StackSpec& spec, const Prepared& prepared) const {
    if (matrix_.device != "auto") return matrix_.device;
    if (!prepared.failure.empty() || installation_.softgpu.empty()) return "none";
    const LaunchRecipe plain = launch_recipe("mpirun", *prepared.stack, spec.environment, "cuda");
    return ranks_see_gpu(plain, prepared.built.at("probe").binary, matrix_.limits).value_or(false) ? "cuda"
                                                                                                   : "soft";
  }

  void set_up(Configuration& configuration, const Point& point, const StackSpec& spec,
              const Prepared& prepared) const {
    if (!prepared.failure.empty()) throw SetupError(prepared.failure);
    const Stack& stack = *prepared.stack;
    const Transport& transport = find_transport(point, spec, stack);
    Environment& switches = configuration.switches;
    if (stack.built_with_cuda.value_or(false) && configuration.device != "none")
      switches = stack.family->cuda_environment;
    switches = merged(merged(switches, transport.environment), spec.environment);
    if (!point.ucx_tls.empty()) switches["UCX_TLS"] = point.ucx_tls;
    configuration.launch = launch_recipe(point.launcher, stack, switches, configuration.device);
    configuration.libmpi = prepared.built.at("probe").libmpi;
    announce("probing " + configuration.id);
    probe(configuration, transport, prepared.built.at("probe").binary, matrix_.limits);
  }

  Configuration configure(const Point& point, const std::string& device, const StackSpec& spec,
                          const Prepared& prepared) const {
    Configuration configuration;
    configuration.id = join({spec.name, point.transport + (point.ucx_tls.empty() ? "" : ":" + point.ucx_tls),
                             point.launcher, device},
                            "/");
    configuration.stack = spec.name;
    configuration.transport = point.transport;
    configuration.launcher = point.launcher;
    configuration.placement = device == "none" ? "same-node" : "same-gpu";
    configuration.device = device;
    configuration.named = !spec.transports.empty() || !options_.transports.empty() || !point.ucx_tls.empty();
    for (const Word& pattern : spec.require) configuration.require.push_back(pattern.text);
    if (const auto& stack = prepared.stack) {
      configuration.mpi = stack->family->name;
      if (!stack->version.empty()) configuration.versions["mpi"] = stack->version;
      if (stack->built_with_cuda) configuration.claims["built_with_cuda"] = *stack->built_with_cuda;
    }
    try {
      set_up(configuration, point, spec, prepared);
    } catch (const SetupError& error) {
      configuration.blocked = printable(error.what());
      Strings words{installation_.gamut, "list", "--device", device, "--stack", spec.name};
      append(words, matrix_.origin);
      configuration.set_up_command = Command{words}.shell_line();
    }
    for (const KnownIssueEntry& entry : known_issues_) {
      if (entry.applies_to(configuration)) configuration.known_issues.push_back(entry.issue);
    }
    return configuration;
  }

  void add_jobs(Configuration configuration, const Prepared& prepared) {
    for (const std::string& suite : matrix_.suites) {
      Job job;
      job.configuration = plan_.configurations.size();
      job.suite = suite;
      job.folder = folder_name(test_name(configuration, job));
      if (prepared.failure.empty()) {
        job.cases = prepared.cases.at(suite);
        if (job.cases.empty()) continue;
        job.binary = prepared.built.at(suite).binary;
        Strings stamps{file_stamp(job.binary), file_stamp(configuration.libmpi),
                       file_stamp(installation_.gamut)};
        for (const std::string& library : names_in(installation_.softgpu))
          stamps.push_back(file_stamp(installation_.softgpu / library));
        job.inputs = Digest().add(stamps).hex();
      }
      plan_.jobs.push_back(std::move(job));
    }
    plan_.configurations.push_back(std::move(configuration));
  }

  void check_requirements(const StackSpec& spec, const Prepared& prepared, const Strings& case_names) {
    for (const Word& pattern : spec.require) {
      if (matches_any(pattern.text, case_names)) continue;
      std::string problem =
          fmt::format("{}: require '{}' matches no case of this run", pattern.where, printable(pattern.text));
      if (!prepared.failure.empty()) problem += ", because " + spec.name + " is blocked";
      if (!case_names.empty()) problem += "; the nearest is '" + nearest(pattern.text, case_names) + "'";
      plan_.unmet_requirements.push_back(problem);
    }
  }

  void add_stack(const StackSpec& spec, const Prepared& prepared) {
    const std::vector<Point> all_points = points(spec, prepared);
    if (all_points.empty()) return;
    Strings case_names;
    for (const auto& [suite, cases] : prepared.cases) {
      for (const PlannedCase& planned : cases) case_names.push_back(planned.name);
    }
    for (const std::string& filter : options_.filters) {
      if (prepared.failure.empty() && !matches_any(filter, case_names)) {
        throw InputError(
            fmt::format("--filter '{}' matches no case; `gamut list --cases` prints their names", filter));
      }
    }
    check_requirements(spec, prepared, prepared.failure.empty() ? case_names : Strings());

    const std::string device = choose_device(spec, prepared);
    std::vector<Configuration> configurations;
    configurations.reserve(all_points.size());
    for (const Point& point : all_points) configurations.push_back(configure(point, device, spec, prepared));
    // The user did name the stack, so at least one of its transports has to work.
    const bool all_blocked =
        std::ranges::none_of(configurations, [](const Configuration& c) { return c.blocked.empty(); });
    for (Configuration& configuration : configurations) {
      configuration.named = configuration.named || all_blocked;
      add_jobs(std::move(configuration), prepared);
    }
  }

  const Matrix& matrix_;
  const PlanOptions& options_;
  const Knowledge& knowledge_;
  const Installation& installation_;
  std::vector<KnownIssueEntry> known_issues_;
  Plan plan_;
};

}  // namespace

Plan make_plan(const Matrix& matrix, const PlanOptions& options, const Knowledge& knowledge,
               const Installation& installation) {
  return Planner(matrix, options, knowledge, installation).plan();
}

}  // namespace gamut
