#include "harness/pipeline/selection.h"

#include <unistd.h>

#include "harness/batch/allocation.h"
#include "harness/launch/event_server.h"
#include "harness/plan/patterns.h"
#include "harness/plan/planner.h"
#include "harness/record/plan_secrets.h"
#include "harness/record/provenance.h"
#include "harness/support/errors.h"

namespace gamut {
namespace {

Strings checked(const Strings& words, const std::string& what, const Strings& valid) {
  Strings chosen;
  for (const std::string& word : words) append_new(chosen, {Word{word, "--" + what}.one_of(what, valid)});
  return chosen;
}

std::string matrix_file(const Arguments& arguments, const Installation& installation) {
  if (!arguments.matrix.empty() && !arguments.mpicxx.empty())
    throw InputError("--mpicxx: give a matrix file or --mpicxx, not both");
  if (!arguments.matrix.empty() || !arguments.mpicxx.empty()) return arguments.matrix;
  if (std::string file = variable("GAMUT_MATRIX"); !file.empty()) return file;
  return fs::exists(installation.root / kBundleMatrix) ? installation.root / kBundleMatrix : "";
}

void choose_library(const std::string& flag, const std::string& prefix, std::optional<Word> StackSpec::*key,
                    Matrix& matrix) {
  if (prefix.empty()) return;
  const Word chosen = library_prefix({prefix, flag}, fs::current_path());
  for (StackSpec& stack : matrix.stacks) stack.*key = (stack.*key).value_or(chosen);
  append(matrix.origin, {flag, chosen.text});
}

Strings add_own_suites(const Strings& programs, const Strings& shipped, Matrix& matrix) {
  Strings names;
  for (const std::string& program : programs) {
    const Word word{program, "--own-suite"};
    const fs::path file = fs::absolute(program).lexically_normal();
    const std::string name = file.filename();
    if (!find_program(file)) word.reject("there is no program " + file.string());
    if (!Regex("^[a-z0-9_]+$").found_in(name))
      word.reject("a suite is named after its program, which takes small letters, digits and '_'");
    if (contains(shipped, name) || contains(names, name) || name == kProbeSuite)
      word.reject("there is already a suite named " + name);
    for (StackSpec& stack : matrix.stacks) stack.own_suites[name] = file;
    append(matrix.origin, {"--own-suite", file});
    names.push_back(name);
  }
  return names;
}

bool is_this_node(const std::string& node) {
  const std::string host = host_name();
  return node == host || node == host.substr(0, host.find('.')) || node == variable("SLURMD_NODENAME");
}

// If the allocation is this node alone, no other host needs to reach the event port.
void keep_events_on_loopback(Matrix& matrix) {
  if (!variable(kEventAddress).empty() || contains(matrix.placements, Placement::cross_node)) return;
  const Strings nodes = allocated_nodes("", matrix.launchers);
  if (nodes.size() != 1 || !is_this_node(nodes.front())) return;
  for (Launcher& launcher : matrix.launchers) {
    // Another batch system would choose nodes of its own.
    if (!launcher.is_batch() || launcher.has_allocation())
      launcher.environment.emplace(kEventAddress, kLoopback);
  }
}

// A site whose firewall admits only some ports has told its batch system which.
void keep_events_on_open_ports(Matrix& matrix) {
  if (!variable(kEventPorts).empty()) return;
  const Launcher* system = matrix.batch_system();
  const std::string ports = system != nullptr ? open_ports(*system) : "";
  if (ports.empty()) return;
  for (Launcher& launcher : matrix.launchers) launcher.environment.emplace(kEventPorts, ports);
}

void choose_launch(const Arguments& arguments, Matrix& matrix) {
  const Strings launchers = checked(arguments.launchers, "launcher", distinct(matrix.launchers));
  for (StackSpec& stack : matrix.stacks) stack.launchers = launchers.empty() ? stack.launchers : launchers;
  for (const std::string& launcher : launchers) append(matrix.origin, {"--launcher", launcher});
  if (const Strings words = split(arguments.wrapper, ' '); !words.empty()) {
    matrix.wrapper = words;
    if (words[0].find('/') != std::string::npos)
      matrix.wrapper[0] = fs::absolute(words[0]).lexically_normal();
  }
  // Other nodes do not see this one's temporary folder, but most likely do see where the user is.
  if (matrix.limits.scratch.empty() && matrix.leaves_node() && access(".", W_OK) == 0)
    matrix.limits.scratch = fs::current_path();
}

}  // namespace

Matrix chosen_matrix(const Arguments& arguments, const Context& context) {
  const std::string file = matrix_file(arguments, context.installation);
  const Strings suites = context.installation.suites();
  Matrix matrix = file.empty() ? implicit_matrix(arguments.mpicxx, context.data, suites)
                               : read_matrix(file, context.data, suites);
  if (!arguments.device.empty()) matrix.device = chosen_device({arguments.device, "--device"});
  if (!arguments.level.empty()) matrix.level = Word{arguments.level, "--level"}.as<Level>("level");
  if (!arguments.placements.empty())
    matrix.placements =
        values_named<Placement>(checked(arguments.placements, "placement", all_names<Placement>()));
  if (!arguments.faults.empty())
    matrix.faults = values_named<Fault>(checked(arguments.faults, "fault", all_names<Fault>()));
  if (arguments.nodes) matrix.nodes = arguments.nodes;
  if (arguments.ranks) matrix.ranks = arguments.ranks;
  if (arguments.allows_disruption) matrix.allows_disruption = true;
  matrix.seed = arguments.seed.value_or(matrix.seed);
  if (!arguments.scratch.empty())
    matrix.limits.scratch = scratch_folder({arguments.scratch, "--scratch"}, fs::current_path());
  choose_library("--hdf5", arguments.hdf5, &StackSpec::hdf5, matrix);
  choose_library("--kokkos", arguments.kokkos, &StackSpec::kokkos, matrix);
  if (!arguments.suites.empty()) matrix.suites = checked(arguments.suites, "suite", suites);
  if (const Strings own = add_own_suites(arguments.own_suites, suites, matrix); !own.empty()) {
    if (arguments.suites.empty()) matrix.suites.clear();
    append(matrix.suites, own);
  }
  for (const std::string& pattern : arguments.excludes) matrix.exclude.push_back({pattern, kExcludeFlag});
  // Whoever picks out a stack or a transport is not asking about the driver.
  const bool about_mpi = !arguments.stacks.empty() || !arguments.launchers.empty() ||
                         !arguments.plan.transports.empty() || matrix.device == kHostOnly;
  if (about_mpi && arguments.suites.empty() && matrix.suites.size() > 1) matrix.suites = matrix.mpi_suites();
  if (!arguments.stacks.empty()) {
    Strings names;
    for (const StackSpec& stack : matrix.stacks)
      append_new(names, {lower_case(stack.entry), lower_case(stack.name)});
    if (file.empty() && !contains(names, lower_case(arguments.stacks.front())))
      throw InputError("--stack chooses among the stacks of a matrix file, and none was given");
    const Strings wanted = checked(arguments.stacks, "stack", names);
    std::erase_if(matrix.stacks, [&](const StackSpec& stack) {
      return !contains(wanted, lower_case(stack.name)) && !contains(wanted, lower_case(stack.entry));
    });
  }
  for (StackSpec& stack : matrix.stacks) {
    if (arguments.waives_require) stack.require.clear();
  }
  choose_launch(arguments, matrix);
  keep_events_on_loopback(matrix);
  keep_events_on_open_ports(matrix);
  return matrix;
}

PlanOptions chosen_options(const Arguments& arguments, const Context& context) {
  PlanOptions options = arguments.plan;
  options.transports = checked(options.transports, "transport", distinct(context.data.transports));
  options.sweeps = values_named<Sweep>(checked(arguments.sweeps, "sweep", all_names<Sweep>()));
  return options;
}

Plan plan_of(const Matrix& matrix, const Arguments& arguments, const Context& context) {
  if (matrix.limits.scratch.empty() && !variable("TMPDIR").empty())
    scratch_folder({variable("TMPDIR"), "TMPDIR"}, fs::current_path());
  Plan plan = make_plan({matrix, chosen_options(arguments, context), context.data, context.installation});
  note_secrets(matrix, plan);
  plan.origin = this_origin(arguments.words, secrets_of(plan));
  return plan;
}

Plan chosen_plan(const Arguments& arguments, const Context& context) {
  return plan_of(chosen_matrix(arguments, context), arguments, context);
}

Matrix without_excludes(Matrix matrix) {
  matrix.exclude.clear();
  for (StackSpec& stack : matrix.stacks) stack.exclude.clear();
  return matrix;
}

}  // namespace gamut
