#include "harness/cli/options.h"

namespace gamut {
namespace {

// An unset shell variable must not pass for the default.
std::string not_empty(const std::string& value) {
  return value.empty() ? "it is empty" : "";
}

}  // namespace

void add_repeatable(CLI::App& command, const char* flag, Strings& values, const char* value_name,
                    const char* help) {
  command.add_option(flag, values, help)->allow_extra_args(false)->type_name(value_name);
}

CLI::Option* add_text(CLI::App& command, const char* flag, std::string& value, const char* value_name,
                      const char* help) {
  return command.add_option(flag, value, help)->check(not_empty)->type_name(value_name);
}

CLI::App& add_matrix_command(CLI::App& app, const char* name, const char* help, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand(name, help);
  command
      .add_option("matrix", arguments.matrix,
                  "The matrix file (default: $GAMUT_MATRIX, or else the MPI on PATH)")
      ->type_name("FILE");
  command
      .add_option("--mpicxx", arguments.mpicxx,
                  "Test the MPI of this compiler wrapper, without a matrix file")
      ->type_name("PROGRAM");
  add_repeatable(command, "--stack", arguments.stacks, "NAME", "Only this stack; may be repeated");

  command.add_option("-j,--jobs", arguments.plan.parallel_jobs, "Cores to use (default: all)")
      ->check(CLI::Range(1, 65536).description(""))
      ->type_name("N");
  return command;
}

CLI::App& with_suites(CLI::App& command, Arguments& arguments) {
  add_repeatable(command, "--suite", arguments.suites, "NAME", "Only this suite; may be repeated");
  command
      .add_option("--hdf5", arguments.hdf5,
                  "The HDF5 of stacks that name none, or 'none' (default: look for one)")
      ->check(not_empty)
      ->type_name("PREFIX");
  command.add_option("--kokkos", arguments.kokkos, "Likewise, the Kokkos")
      ->check(not_empty)
      ->type_name("PREFIX");
  return command;
}

CLI::App& add_launching_command(CLI::App& app, const char* name, const char* help, Arguments& arguments) {
  CLI::App& command = add_matrix_command(app, name, help, arguments);
  add_repeatable(command, "--transport", arguments.plan.transports, "NAME",
                 "Only this transport; may be repeated");
  add_repeatable(
      command, "--launcher", arguments.launchers, "NAME",
      "In place of the matrix's: mpirun, srun, srun-pmi2, srun-pmix, flux and so on; may be repeated");
  command.add_option("--wrapper", arguments.wrapper, "Around each rank, as in 'valgrind -q'")
      ->type_name("COMMAND");
  add_repeatable(command, "--placement", arguments.placements, "NAME",
                 "same-gpu, same-node, isolated or cross-node; may be repeated");
  command
      .add_option("--nodes", arguments.nodes,
                  "For the placement cross-node, which it turns on (default: the matrix's)")
      ->check(CLI::Range(1, 100000).description(""))
      ->type_name("N");
  add_repeatable(command, "--fault", arguments.faults, "NAME",
                 "On soft: none, out-of-memory, no-ipc or no-peer-access; may be repeated");
  command
      .add_option("--seed", arguments.seed,
                  "Of softgpu's schedule and the random datatypes (default: the matrix's, or 1)")
      ->check(CLI::Range(std::int64_t{0}, std::int64_t{UINT32_MAX}).description(""))
      ->type_name("N");
  command
      .add_option("--device", arguments.device, "auto, cuda, soft or none (default: the matrix's, or auto)")
      ->type_name("DEVICE");
  return command;
}

CLI::App& add_planning_command(CLI::App& app, const char* name, const char* help, Arguments& arguments) {
  CLI::App& command = with_suites(add_launching_command(app, name, help, arguments), arguments);
  add_repeatable(command, "--own-suite", arguments.own_suites, "PROGRAM",
                 "A suite from gamut_add_suite, in place of Gamut's; may be repeated");
  add_repeatable(command, "--filter", arguments.plan.filters, "GLOB",
                 "Only cases that match, as in 'pingpong/*/device_to_*'; may be repeated");
  add_repeatable(command, "--exclude", arguments.excludes, "GLOB",
                 "Leave out the cases that match; may be repeated");
  command
      .add_option("--level", arguments.level, "smoke, standard or full (default: the matrix's, or standard)")
      ->type_name("LEVEL");
  command
      .add_option("--scratch", arguments.scratch,
                  "The folder that amr and io write to (default: the matrix's, or $TMPDIR)")
      ->check(not_empty)
      ->type_name("DIR");
  return command;
}

void add_program_options(CLI::App& command, WatchRequest& request, const char* ranks_help) {
  command.add_option("-n,--ranks", request.ranks, ranks_help)
      ->check(CLI::Range(1, 4096).description(""))
      ->type_name("N");
  command
      .add_option("--timeout", request.seconds, "After which the command counts as hanging (default: 300)")
      ->check(CLI::Range(0.001, 1e6).description(""))
      ->type_name("SECONDS");
  add_repeatable(command, "--harmless", request.harmless, "REGEX",
                 "Lines of its output that match are no errors; may be repeated");
}

std::array<CLI::Option*, 2> add_compare_options(CLI::App& command, CompareOptions& options) {
  return {command
              .add_option("--pair", options.pairs,
                          "Compare this old stack or configuration with that new one; may be repeated")
              ->allow_extra_args(false)
              ->type_name("OLD=NEW"),
          command
              .add_option("--speed-tolerance", options.least_speed_change,
                          "How much more than the noise a speed may change (default: 50)")
              ->check(CLI::Validator(
                  [](const std::string& text) {
                    return std::atof(text.c_str()) >= 0 ? "" : "it takes a number from 0";
                  },
                  ""))
              ->type_name("PERCENT")};
}

Strings command_names(const CLI::App& app) {
  Strings names;
  for (const CLI::App* command :
       app.get_subcommands([](const CLI::App* each) { return !each->get_group().empty(); }))
    names.push_back(command->get_name());
  return names;
}

}  // namespace gamut
