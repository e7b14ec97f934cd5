#include <set>

#include "harness/commands/bisect/bisect.h"
#include "harness/pipeline/output_folder.h"
#include "harness/support/errors.h"

namespace gamut {
namespace {

void check_list(const Strings& points, const std::string& flag) {
  if (points.size() == 1) throw InputError(flag + " takes two or more, oldest first");
  if (std::set(points.begin(), points.end()).size() != points.size())
    throw InputError(flag + " names one twice");
}

void check(const BisectRequest& request, const Arguments& arguments) {
  const std::array ways{!request.conda.empty(), !request.prefixes.empty(),         !request.modules.empty(),
                        !request.git.empty(),   !request.good_environment.empty(), request.is_step};
  if (std::ranges::count(ways, true) != 1)
    throw InputError(
        "say what varies, with one of --conda, --prefixes, --modules, --git, --good-env and --step");
  if (request.good.empty() && (!request.conda.empty() || !request.git.empty()))
    throw InputError("--conda and --git need --good and --bad");
  if (!request.good.empty() && (request.is_step || !request.good_environment.empty()))
    throw InputError("--good and --bad do not go with --step or --good-env");
  if (request.build.empty() ? !request.git.empty() : request.git.empty() && !request.is_step)
    throw InputError("--git needs --build, and --build needs --git or --step");
  if (request.part != "mpi" && request.prefixes.empty() && request.build.empty())
    throw InputError("--part says what --prefixes or --build stand for, and neither was given");
  if (request.command.program.empty() == (arguments.plan.filters.empty() && arguments.suites.empty()))
    throw InputError("name the test: either cases, with --filter or --suite, or a command after --");
  if (!(request.confidence >= 0 && request.confidence < 1))
    throw InputError("--confidence takes a number from 0 to below 1, such as 0.99");
  check_list(request.prefixes, "--prefixes");
  check_list(request.modules, "--modules");
  for (const std::string& prefix : request.prefixes) {
    if (!is_folder(prefix)) throw InputError("--prefixes: there is no folder " + prefix);
  }
  Word{request.symptom, "--symptom"}.regex();
}

}  // namespace

int bisect_command(Arguments arguments, BisectRequest request) {
  request.part = Word{request.part, "--part"}.one_of("part", part_choices());
  request.command.is_quiet = true;
  if (!request.command.is_launched) request.command.ranks = 1;
  check(request, arguments);
  Context context;
  context.add_harmless(request.command.harmless);
  Matrix matrix = chosen_matrix(arguments, context);
  if (matrix.origin.empty() && !request.conda.empty()) matrix.stacks.at(0).name = request.conda;
  if (matrix.stacks.size() != 1) throw InputError("bisect varies one stack; choose it with --stack");
  if (arguments.out.empty() && !request.is_step) arguments.out = "gamut-bisect";
  return bisect(matrix, chosen_options(arguments, context), request,
                arguments.out.empty() ? fs::path() : output_folder(arguments.out), context);
}

}  // namespace gamut
