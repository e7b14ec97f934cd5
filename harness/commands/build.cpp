#include <iostream>

#include "harness/commands/commands.h"
#include "harness/report/listing.h"
#include "harness/stacks/compile.h"
#include "harness/support/errors.h"
#include "harness/support/terminal.h"

namespace gamut {

int list_command(const Arguments& arguments) {
  const Context context;
  const Plan plan = chosen_plan(arguments, context);
  std::cout << plan_listing(plan, arguments.list_cases);
  return std::ranges::all_of(plan.configurations, &Configuration::is_blocked) ? kNothingTested : kAsExpected;
}

int build_command(const Arguments& arguments) {
  return build_stacks(arguments, Context(), std::cout);
}

int build_stacks(const Arguments& arguments, const Context& context, std::ostream& listing) {
  const Matrix matrix = chosen_matrix(arguments, context);
  if (matrix.mpi_suites().empty()) return kAsExpected;
  bool built_any = false;
  bool failed_any = false;
  for (const StackSpec& spec : matrix.stacks) {
    try {
      const Stack stack = find_stack(spec, context.data, context.installation);
      const auto built = build_suites(matrix.mpi_suites(), stack, spec, context.data, context.installation,
                                      arguments.plan.parallel_jobs);
      for (const std::string& suite : matrix.mpi_suites())
        listing << spec.name << ": " << built.at(suite).binary.string() << '\n';
      built_any = true;
      for (const auto& [suite, binary] : built) failed_any = failed_any || binary.lacks_named_library();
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

}  // namespace gamut
