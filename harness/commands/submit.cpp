#include <csignal>
#include <iostream>

#include "harness/commands/commands.h"
#include "harness/launch/descendants.h"
#include "harness/support/errors.h"
#include "harness/support/interrupt.h"
#include "harness/support/terminal.h"

namespace gamut {
namespace {

// The run within the allocation gets this long to write its records.
constexpr Seconds kTimeToRecord{20};

Strings submit_line(const Arguments& arguments, const Matrix& matrix) {
  const auto names = [&](const Launcher& launcher) {
    return !launcher.submit.empty() && std::ranges::any_of(matrix.stacks, [&](const StackSpec& stack) {
      return contains(stack.launchers, launcher.name);
    });
  };
  const auto launcher = std::ranges::find_if(matrix.launchers, names);
  if (launcher == matrix.launchers.end())
    throw InputError("--submit needs a batch system's launcher, as in --launcher srun or --launcher flux");
  if (!find_program(launcher->submit[0]))
    throw SetupError("--submit: there is no program " + launcher->submit[0]);
  const unsigned nodes = matrix.nodes.value_or(contains(matrix.placements, Placement::cross_node) ? 2 : 1);
  Strings words;
  for (const std::string& word : launcher->submit)
    words.push_back(replaced(word, "{nodes}", std::to_string(nodes)));
  append(words, arguments.submit_arguments);
  return words;
}

}  // namespace

Strings prepare_submission(const Arguments& arguments, const Context& context) {
  Strings words = submit_line(arguments, chosen_matrix(arguments, context));
  // Here there may be a network and a compiler, and no allocation is waiting.
  announce("building before the job is submitted");
  build_stacks(arguments, context, std::cerr);
  return words;
}

int submit_run(Strings words, const Arguments& arguments, const fs::path& out, const Context& context) {
  const fs::path results = out / "results.json";
  const std::string earlier = file_stamp(results);
  announce("submitting with " + Command{words}.shell_line());
  words.push_back(context.installation.gamut);
  append(words, arguments.words);

  adopt_orphans();
  Process job({words, {{kSubmitted, "1"}}});
  const auto relay_until_exit = [&] {
    const bool has_exited = job.exit().has_value();
    std::cout << job.out().read() << std::flush;
    std::cerr << job.err().read();
    return has_exited;
  };
  job.wait_for([&] { return relay_until_exit() || pending_interrupt() != 0; });
  const bool is_stopped = !job.exit();
  if (is_stopped) job.signal_group(SIGTERM);
  job.wait_for(relay_until_exit, kTimeToRecord);
  end_descendants(is_stopped ? kTimeToRecord : Seconds(0));
  throw_if_interrupted();
  const Exit exit = *job.exit();
  if (exit.code == kBadInput) return kBadInput;
  if (!fs::exists(results) || file_stamp(results) == earlier)
    throw SetupError(words[0] + " " + exit.describe() + ", and the run did not begin");
  if (exit.signal != 0 || exit.code > kNothingTested) {
    announce("the job " + exit.describe() + "; --resume goes on from there");
    return kUnexpected;
  }
  return exit.code;
}

}  // namespace gamut
