#include "harness/cli/commands.h"

#include <cmath>
#include <iostream>

#include "harness/bundle/bundle.h"
#include "harness/cli/records.h"
#include "harness/doctor/doctor.h"
#include "harness/logs/log_reader.h"
#include "harness/logs/log_report.h"
#include "harness/report/listing.h"
#include "harness/stacks/compile.h"
#include "harness/support/interrupt.h"
#include "harness/support/progress.h"

namespace gamut {
namespace {

// For the commands that choose their own cases, or run none.
Matrix without_excludes(Matrix matrix) {
  matrix.exclude.clear();
  for (StackSpec& stack : matrix.stacks) stack.exclude.clear();
  return matrix;
}

Plan plan_for_watching(Arguments arguments, const WatchRequest& request, const Context& context) {
  Matrix matrix = without_excludes(chosen_matrix(arguments, context));
  matrix.suites.clear();
  for (StackSpec& stack : matrix.stacks) {
    stack.require.clear();
    if (stack.transports.empty() && stack.ucx_tls.empty() && arguments.plan.transports.empty())
      stack.transports = {"default"};
  }
  arguments.plan.needs_cases = false;
  arguments.plan.most_ranks = static_cast<std::size_t>(request.ranks);
  return plan_of(matrix, arguments, context);
}

}  // namespace

int list_command(const Arguments& arguments) {
  const Context context;
  const Plan plan = chosen_plan(arguments, context);
  std::cout << plan_listing(plan, arguments.list_cases);
  const bool anything =
      std::ranges::any_of(plan.configurations, [](const Configuration& c) { return c.blocked.empty(); });
  return anything ? kAsExpected : kNothingTested;
}

int build_command(const Arguments& arguments) {
  return build_stacks(arguments, Context(), std::cout);
}

int build_stacks(const Arguments& arguments, const Context& context, std::ostream& listing) {
  const Matrix matrix = chosen_matrix(arguments, context);
  if (matrix.mpi_suites().empty()) return kAsExpected;  // CMake has built the driver suite
  bool built_any = false;
  bool failed_any = false;
  for (const StackSpec& spec : matrix.stacks) {
    try {
      const Stack stack = find_stack(spec, context.knowledge, context.installation);
      const auto built =
          build_suites(matrix.mpi_suites(), stack, spec, context.installation, arguments.plan.parallel_jobs);
      for (const std::string& suite : matrix.mpi_suites())
        listing << spec.name << ": " << built.at(suite).binary.string() << '\n';
      built_any = true;
      for (const auto& [suite, binary] : built) failed_any = failed_any || binary.lacks_named_part();
    } catch (const AbsentStack& absent) {
      announce(absent.what());
    } catch (const SetupError& error) {
      announce(spec.name + " is blocked: " + error.what());
      failed_any = true;
    }
  }
  if (!built_any) return kNothingTested;
  return failed_any ? kUnexpected : kAsExpected;
}

int watch_command(const Arguments& arguments, const WatchRequest& request) {
  if (request.program.empty()) throw InputError("usage: gamut watch [OPTIONS] -- COMMAND...");
  if (std::isnan(request.seconds)) throw InputError("--timeout takes a number of seconds");
  Context context;
  context.add_harmless(request.harmless);
  const fs::path out = arguments.out.empty() ? fs::path() : folder_for_records(arguments.out, Writer::watch);
  Plan plan;
  const auto prepare = [&] { plan = plan_for_watching(arguments, request, context); };
  out.empty() ? prepare() : set_records_aside(out, prepare);
  Results results = watch(plan, request, out, context.knowledge, context.installation);
  results.origin = plan.origin;
  hide_secrets(results);
  if (!out.empty()) write_records(results, out, context);
  std::cout << '\n' << watch_report(results, context.knowledge) << std::flush;
  throw_if_interrupted();
  return results.exit_status();
}

int bundle_command(const Arguments& arguments) {
  const Context context;
  const fs::path archive = fs::absolute(!arguments.out.empty() ? arguments.out
                                        : arguments.sdk        ? "gamut-sdk.tar.gz"
                                                               : "gamut-bundle.tar.gz");
  if (!archive.string().ends_with(".tar.gz"))
    throw InputError("--out: the name of the archive has to end in .tar.gz");
  if (!fs::is_directory(archive.parent_path()))
    throw InputError("--out: there is no folder " + archive.parent_path().string());
  std::cout << (arguments.sdk ? make_sdk(archive, context.installation)
                              : make_bundle(archive, chosen_matrix(arguments, context), context.knowledge,
                                            context.installation, arguments.plan.parallel_jobs));
  return kAsExpected;
}

int doctor_command(const Arguments& arguments) {
  const Context context;
  return doctor(without_excludes(chosen_matrix(arguments, context)), chosen_options(arguments, context),
                context.knowledge, context.installation);
}

int completion_command(const std::string& shell) {
  const std::string name = Word{shell, "completion"}.one_of("shell", shell_choices());
  std::cout << read_file(Installation::find().share / "data" / "completion" / ("gamut." + name));
  return kAsExpected;
}

int diagnose_command(const std::string& log, bool as_json) {
  const Context context;
  LogScanner scanner(context.knowledge);
  read_log(log, [&](std::uint64_t number, const std::string& text) { scanner.add(number, text); });
  const LogFindings found = scanner.finish();
  std::cout << (as_json ? log_report_json(found) : log_report(found));
  return shows_failure(found) ? kUnexpected : kAsExpected;
}

}  // namespace gamut
