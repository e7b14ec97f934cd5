#include "harness/plan/planner.h"

#include <fmt/format.h>

#include <set>

#include "harness/judge/diagnose.h"
#include "harness/judge/full_disk.h"
#include "harness/knowledge/known_defects.h"
#include "harness/plan/allocation.h"
#include "harness/plan/cuda_switch.h"
#include "harness/plan/gpus.h"
#include "harness/plan/launching.h"
#include "harness/plan/narrowing.h"
#include "harness/plan/patterns.h"
#include "harness/plan/probe.h"
#include "harness/plan/settings_files.h"
#include "harness/plan/whole_machine.h"
#include "harness/support/progress.h"
#include "harness/work/way_round.h"

namespace gamut {
namespace {

// One point of a stack's part of the matrix.
struct Point {
  std::string transport;
  std::string ucx_tls;
  std::string launcher;
  std::string placement{};
  std::string fault{};

  std::string id(const std::string& stack, const std::string& device) const {
    const auto qualified = [](const std::string& part, const std::string& by) {
      return by.empty() ? part : part + ":" + by;
    };
    const bool usual_placement =
        placement == "same-gpu" || (device == "none" && placement != kCrossNode) || launcher == kNoLauncher;
    return join({stack, qualified(transport, ucx_tls), qualified(launcher, usual_placement ? "" : placement),
                 qualified(device, fault)},
                "/");
  }
};

std::string folder_name(const std::string& test) {
  std::string plain = test.substr(0, 80);
  std::ranges::replace_if(
      plain, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.'; }, '-');
  return "jobs/" + plain + "-" + Digest().add(test).hex().substr(10);
}

void add_parts(Configuration& configuration, const Prepared& prepared) {
  for (const auto& [suite, built] : prepared.built) {
    if (!built.part) continue;
    PartFacts& part = configuration.parts.emplace_back(*built.part);
    if (part.needs_device && configuration.device == "none")
      part.absent = "this " + part.name + " needs a CUDA device";
    if (!part.version.empty()) configuration.versions[part.name] = part.version;
  }
}

class Planner {
 public:
  Planner(const Matrix& matrix, const PlanOptions& options, const Knowledge& knowledge,
          const Installation& installation)
      : matrix_(matrix), options_(options), knowledge_(knowledge), installation_(installation) {
    plan_.limits = matrix.limits;
    plan_.strict = options.strict;
    plan_.seed = matrix.seed;
    known_defects_ = read_known_defects(fs::canonical(installation.share / "known-issues.toml"), knowledge);
    for (const fs::path& file : matrix.known_issue_files) {
      for (KnownDefectEntry& entry : read_known_defects(file, knowledge))
        known_defects_.push_back(std::move(entry));
    }
  }

  Plan plan() && {
    if (matrix_.faults != Strings{"none"} && matrix_.device != "soft")
      throw InputError(
          "only softgpu can inject a fault: add --device soft, or device = \"soft\" to the matrix");
    if (contains(matrix_.suites, kDriverSuite))
      driver_ = prepare_driver_suite({options_.filters, matrix_.level, matrix_.exclude}, installation_);
    for (const StackSpec& spec : matrix_.stacks) {
      if (needs_no_stack()) {
        check_requirements(spec, {});
      } else if (const std::optional<Prepared> prepared = prepare(spec)) {
        add_stack(spec, *prepared);
      }
    }
    if (needs_no_stack()) {
      check_filters(options_.filters, {Prepared(), driver_}, matrix_.level);
      check_excludes(matrix_.exclude, {Prepared(), driver_}, installation_.suites());
    }
    if (driver_.has_chosen_any()) add_driver_suite();
    const bool seeks_fabric =
        matrix_.suites == Strings{kFabricSuite} || matches_any("fabric*", options_.filters);
    if (seeks_fabric && std::ranges::count(plan_.configurations, kCrossNode, &Configuration::placement) == 0)
      announce(
          "fabric tests pairs of nodes only with --nodes or --placement cross-node, and pairs of GPUs under "
          "same-node too");
    for (const std::string& transport : options_.transports) {
      if (!listed_transports_.contains(transport))
        throw InputError("--transport: no stack of this run lists " + transport);
    }
    return std::move(plan_);
  }

 private:
  bool needs_no_stack() const {
    const auto names_driver = [](const std::string& filter) {
      return lower_case(filter).starts_with(kDriverSuite);
    };
    return options_.needs_cases &&
           (matrix_.mpi_suites().empty() ||
            (!options_.filters.empty() && std::ranges::all_of(options_.filters, names_driver)));
  }

  // Nothing for an optional stack that is not there.
  std::optional<Prepared> prepare(const StackSpec& spec) try {
    return prepare_stack(spec, matrix_.mpi_suites(), {options_.filters, matrix_.level, matrix_.exclude},
                         knowledge_, installation_, options_.parallel_jobs);
  } catch (const AbsentStack& absent) {
    announce(absent.what());
    plan_.absent_stacks.push_back(spec.name);
    return std::nullopt;
  }

  // A survey submits no job outside an allocation unless it is told to.
  Strings launchers(const StackSpec& spec, const Prepared& prepared) const {
    Strings names = spec.launchers;
    if (!options_.is_survey || !prepared.failure.empty()) return names;
    for (const Launcher& launcher : matrix_.launchers) {
      if (!launcher.has_allocation() || contains(names, launcher.name)) continue;
      try {
        names.push_back(find_launcher(launcher.name, *prepared.stack, spec, matrix_).kind->name);
      } catch (const SetupError&) {
        continue;  // it is not on this machine
      }
    }
    return names;
  }

  std::vector<Point> points(const std::string& launcher, const StackSpec& spec,
                            const Prepared& prepared) const {
    Strings transports = spec.transports;
    if (transports.empty() && !options_.transports.empty()) transports = options_.transports;
    if (transports.empty() && prepared.failure.empty()) transports = prepared.stack->transports(knowledge_);
    if (transports.empty()) transports = {kDefaultTransport};
    std::vector<Point> all;
    for (const std::string& transport : transports) {
      if (!options_.transports.empty() && !contains(options_.transports, transport)) continue;
      for (const std::string& tls :
           transport == "ucx" && !spec.ucx_tls.empty() ? spec.ucx_tls : Strings{""}) {
        all.push_back({transport, tls, launcher});
      }
    }
    if (options_.is_survey && launcher != spec.launchers.front() && !all.empty()) all.resize(1);
    return all;
  }

  std::vector<Point> with_placements_and_faults(const std::vector<Point>& points, const Gpus& gpus) const {
    std::vector<Point> all;
    for (Point point : points) {
      for (const std::string& fault : matrix_.faults) {
        point.fault = fault == "none" ? "" : fault;
        for (const std::string& placement : gpus.placements(matrix_, fault)) {
          point.placement = placement;
          all.push_back(point);
        }
      }
    }
    return all;
  }

  Gpus gpus_of(const std::string& name, const StackSpec& spec, const Prepared& prepared) const try {
    require_room(matrix_.limits);
    if (!prepared.failure.empty()) throw SetupError(prepared.failure);
    const FoundLauncher launcher = find_launcher(name, *prepared.stack, spec, matrix_);
    LaunchRecipe recipe = launch_recipe(launcher, *prepared.stack, matrix_, "same-node", "cuda");
    recipe.set(spec.environment);
    return find_gpus(recipe, launcher.kind->is_batch(), prepared.built.at("probe").binary, matrix_,
                     knowledge_, installation_);
  } catch (const SetupError&) {
    return {matrix_.device == "auto" ? "none" : matrix_.device};  // set_up meets the same, and says why
  }

  Gpus gpus_of_driver_suite() const try {
    require_room(matrix_.limits);
    return find_gpus({}, /*is_batch=*/false, installation_.driver_suite, matrix_, knowledge_, installation_);
  } catch (const SetupError& error) {
    return {.device = matrix_.device == "auto" ? "none" : matrix_.device, .missing = error.what()};
  }

  void try_ways_to_start(Configuration& configuration, const Transport& transport,
                         const fs::path& binary) const {
    CaseResult failure;
    failure.detail = configuration.blocked;
    failure.output = configuration.blocked_output;
    const Strings diagnoses = diagnose(failure, configuration.transport, knowledge_);
    configuration.ways_round =
        try_ways(ways_round(diagnoses, configuration, knowledge_), [&](const Environment& way) {
          Configuration again = configuration;
          again.blocked.clear();
          again.launch.set(way);
          probe(again, transport, binary, matrix_.limits);
          return again.blocked.empty() ? Verdict::pass : again.start_verdict;
        });
  }

  void set_up(Configuration& configuration, const Point& point, const Gpus& gpus, const StackSpec& spec,
              const Prepared& prepared) const {
    require_room(matrix_.limits);
    if (!prepared.failure.empty()) throw SetupError(prepared.failure);
    const Stack& stack = *prepared.stack;
    const FoundLauncher launcher = find_launcher(point.launcher, stack, spec, matrix_);
    configuration.launch = launch_recipe(launcher, stack, matrix_, point.placement, gpus.device);
    configuration.allocation = allocated_nodes(point.launcher, matrix_.launchers);
    const bool takes_allocation = point.placement == kCrossNode && !matrix_.nodes;
    configuration.all_nodes = std::max(
        configuration.launch.nodes, takes_allocation ? static_cast<int>(configuration.allocation.size()) : 0);
    const Transport& transport = choose_transport(configuration, stack, spec, knowledge_, installation_);
    if (!point.ucx_tls.empty())
      configuration.switches["UCX_TLS"] = configuration.launch.environment["UCX_TLS"] = point.ucx_tls;
    configuration.must_load = spec.must_load;
    for (const Launcher& each : matrix_.launchers) {
      if (!each.rank_variable.empty() && !contains(configuration.rank_variables, each.rank_variable))
        configuration.rank_variables.push_back(each.rank_variable);
    }
    configuration.libmpi = prepared.built.at("probe").libmpi;
    if (matrix_.seed != Matrix().seed)
      configuration.launch.environment["GAMUT_SEED"] = std::to_string(matrix_.seed);
    gpus.give_to(configuration, options_.most_ranks);
    bind_ranks(configuration);
    if (options_.is_verbose) announce("probing " + configuration.id);
    const fs::path& probe_binary = prepared.built.at("probe").binary;
    const Start start = probe(configuration, transport, probe_binary, matrix_.limits);
    // An MPI may refuse a transport that Gamut only chose to try. It may not fall over, or refuse its own
    // choice.
    if (start == Start::fell_over || (start == Start::refused && point.transport == kDefaultTransport))
      configuration.named = true;
    if (!configuration.blocked.empty()) try_ways_to_start(configuration, transport, probe_binary);
    // A launcher that starts nothing has been explained better by the probe.
    if (start == Start::started) gpus.check_confirmed();
    if (start == Start::started && !options_.needs_cases) admit_programs(configuration, transport, spec);
    configuration.settings_files = settings_files(configuration, stack, knowledge_);
    if (spec.is_gpu_aware) {
      // Only now, so that the probe has recorded the MPI's own claim.
      configuration.claims["by_matrix"] = true;
      configuration.launch.environment["GAMUT_GPU_AWARE"] = "1";
    } else {
      rule_out_device_cases(configuration, stack);
    }
    if (configuration.is_gpu_aware() && contains({"fails", "hangs"}, configuration.device_transfer)) {
      configuration.notices.push_back("Even a plain message from device memory fails on " + configuration.id +
                                      "; try another --transport.");
    }
  }

  static Configuration outline(const std::string& stack, const Point& point, const std::string& device) {
    Configuration configuration;
    configuration.id = point.id(stack, device);
    configuration.stack = stack;
    configuration.transport = point.transport;
    configuration.launcher = point.launcher;
    configuration.placement = point.placement;
    configuration.device = device;
    configuration.fault = point.fault;
    return configuration;
  }

  void block(Configuration& configuration, const SetupError& error, const Strings& selection) const {
    configuration.blocked = printable(error.what());
    Strings words{installation_.gamut, "list", "--device", configuration.device};
    append(words, selection);
    append(words, matrix_.origin);
    configuration.set_up_command = Command{words}.shell_line();
  }

  void add_driver_suite() {
    const Gpus gpus = gpus_of_driver_suite();
    Configuration configuration = outline("no-mpi", {"none", "", kNoLauncher, "same-node"}, gpus.device);
    for (const StackSpec& spec : matrix_.stacks) {
      for (const Word& pattern : spec.require) {
        if (lower_case(pattern.text).starts_with(kDriverSuite)) configuration.require.push_back(pattern.text);
      }
    }
    try {
      gpus.give_to(configuration, 2);
      gpus.check_confirmed();
    } catch (const SetupError& error) {
      block(configuration, error, {"--suite", kDriverSuite});
    }
    add_jobs(std::move(configuration), {kDriverSuite}, driver_);
  }

  Configuration configure(const Point& point, const Gpus& gpus, const StackSpec& spec,
                          const Prepared& prepared) const {
    Configuration configuration = outline(spec.name, point, gpus.device);
    const bool is_asked_for = !spec.transports.empty() || !options_.transports.empty() ||
                              !point.ucx_tls.empty() || point.placement == kCrossNode;
    const bool is_extra =
        gpus.device == "cuda" && matrix_.placements.empty() && point.placement == "same-node";
    configuration.named = (is_asked_for || point.transport == kDefaultTransport) && !is_extra;
    for (const Word& pattern : spec.require) configuration.require.push_back(pattern.text);
    if (const auto& stack = prepared.stack) {
      configuration.mpi = stack->family->name;
      configuration.modules = stack->modules;
      configuration.packages = prepared.packages;
      if (!stack->version.empty()) configuration.versions["mpi"] = stack->version;
      if (const auto& pattern = stack->family->built_on_version) {
        if (const auto base = pattern->capture(stack->interface))
          configuration.versions[stack->family->built_on] = *base;
      }
      if (stack->built_with_cuda) configuration.claims["built_with_cuda"] = *stack->built_with_cuda;
    }
    add_parts(configuration, prepared);
    try {
      set_up(configuration, point, gpus, spec, prepared);
    } catch (const SetupError& error) {
      block(configuration, error, {"--stack", spec.name});
    }
    return configuration;
  }

  void add_jobs(Configuration configuration, const Strings& suites, const Prepared& prepared) {
    for (const KnownDefectEntry& entry : known_defects_) {
      if (const auto defect = entry.on(configuration)) configuration.known_defects.push_back(*defect);
    }
    Strings left_out;
    for (const Transport& transport : knowledge_.transports) {
      if (transport.name != configuration.transport) append(left_out, transport.own_cases);
    }
    plan_.left_out[configuration.id] = left_out_on(configuration, prepared, left_out, installation_.suites());
    for (const std::string& suite : suites) {
      Job job;
      job.configuration = plan_.configurations.size();
      job.suite = suite;
      job.level = matrix_.level;
      job.folder = folder_name(test_name(configuration, job));
      if (prepared.failure.empty()) {
        job.cases = prepared.cases.at(suite);
        for (PlannedCase& planned : job.cases) {
          planned.is_unsupported |= planned.needs_gpu_aware_mpi && !configuration.is_gpu_aware();
          planned.ranks = any_glob_matches(left_out, planned.name) ? 0 : ranks_for(planned, configuration);
        }
        std::erase_if(job.cases, [](const PlannedCase& planned) { return planned.ranks == 0; });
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

  void check_requirements(const StackSpec& spec, const Prepared& prepared) {
    append(plan_.unmet_requirements,
           unmatched_requirements(spec, {prepared, driver_}, matrix_, installation_.suites(),
                                  !options_.filters.empty()));
  }

  void add_stack(const StackSpec& spec, const Prepared& prepared) {
    const std::vector<Point> listed = points(spec.launchers.front(), spec, prepared);
    if (listed.empty()) return;
    for (const Point& point : listed) listed_transports_.insert(point.transport);
    check_filters(options_.filters, {prepared, driver_}, matrix_.level);
    check_excludes(matrix_.exclude, {prepared, driver_}, installation_.suites());
    check_own_excludes(spec, prepared, installation_.suites());
    check_requirements(spec, prepared);
    if (options_.needs_cases && prepared.failure.empty() && !prepared.has_chosen_any()) {
      if (!prepared.deeper_cases.empty())
        announce(
            fmt::format("the chosen suites have no case of the level {} for {}", matrix_.level, spec.name));
      return;
    }

    for (const std::string& launcher : launchers(spec, prepared)) add_launcher(launcher, spec, prepared);
  }

  void add_launcher(const std::string& launcher, const StackSpec& spec, const Prepared& prepared) {
    const Gpus gpus = gpus_of(launcher, spec, prepared);
    std::vector<Configuration> configurations;
    for (const Point& point : with_placements_and_faults(points(launcher, spec, prepared), gpus))
      configurations.push_back(configure(point, gpus, spec, prepared));
    // Under a launcher that the user did name, at least one of the stack's transports has to work.
    const bool all_blocked =
        std::ranges::none_of(configurations, [](const Configuration& c) { return c.blocked.empty(); });
    for (Configuration& configuration : configurations) {
      configuration.named = (configuration.named || all_blocked) && contains(spec.launchers, launcher);
      add_jobs(std::move(configuration), matrix_.mpi_suites(), prepared);
    }
  }

  const Matrix& matrix_;
  const PlanOptions& options_;
  const Knowledge& knowledge_;
  const Installation& installation_;
  std::vector<KnownDefectEntry> known_defects_;
  Prepared driver_;
  std::set<std::string> listed_transports_;
  Plan plan_;
};

}  // namespace

Plan make_plan(const Matrix& matrix, const PlanOptions& options, const Knowledge& knowledge,
               const Installation& installation) {
  return Planner(matrix, options, knowledge, installation).plan();
}

}  // namespace gamut
