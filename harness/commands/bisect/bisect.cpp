#include "harness/commands/bisect/bisect.h"

#include <iostream>

#include "harness/commands/bisect/bug_report.h"
#include "harness/commands/bisect/builds.h"
#include "harness/commands/bisect/git.h"
#include "harness/commands/bisect/settings.h"
#include "harness/commands/bisect/tester.h"
#include "harness/record/plan_secrets.h"
#include "harness/reproduce/reproduction.h"
#include "harness/stacks/conda.h"
#include "harness/stacks/modules.h"
#include "harness/support/errors.h"
#include "harness/support/own_files.h"
#include "harness/support/terminal.h"

namespace gamut {
namespace {

constexpr unsigned kUsualTries = 10;
constexpr const char* kListOfReports = ".gamut-bisect";

struct Axis {
  std::string noun;
  std::function<Candidate(const Point&)> candidate;
  std::function<std::string(const Point&)> title = [](const Point& point) { return point; };
  bool is_direction_known = true;
  bool needs_distinct_files =
      false;  // Only the files that the ranks loaded can show that a point really ran.
};

std::string summary(const Trial& trial) {
  if (!trial.problem.empty()) return "not tested: " + trial.problem;
  std::map<std::string, int> signs;
  for (const auto& [case_name, outcome] : trial.cases) {
    if (is_failure(outcome.verdict)) ++signs[outcome.sign];
  }
  Strings counts;
  for (const auto& [sign, count] : signs)
    counts.push_back(count == 1 ? sign : fmt::format("{}, in {} cases", sign, count));
  return counts.empty() ? "no failure" : join(counts, "; ");
}

class Bisection {
 public:
  Bisection(const Matrix& matrix, const PlanOptions& options, const BisectRequest& request, fs::path out,
            const Context& context)
      : stack_(matrix.stacks.front()),
        request_(request),
        is_strict_(options.strict),
        out_(std::move(out)),
        context_(context),
        tester_(matrix, options, request, context),
        secrets_(secrets_of(matrix)) {
    question_.add({request.command_line, fs::current_path(), file_stamp(context.installation.gamut)});
    if (!matrix.origin.empty() && !matrix.origin[0].starts_with('-'))
      question_.add(file_stamp(matrix.origin[0]));
  }

  int over_list() {
    Axis axis{"prefix", {}};
    std::vector<Point> points = request_.modules.empty() ? request_.prefixes : request_.modules;
    if (!request_.conda.empty()) {
      axis.noun = "release";
      points = conda_releases(request_.conda, context_.installation.cache());
      axis.candidate = [&](const Point& version) { return with_package(stack_, request_.conda, version); };
      axis.title = [&](const Point& version) { return request_.conda + " " + version; };
    } else if (!request_.modules.empty()) {
      axis.candidate = [&](const Point& module) { return with_module(stack_, module); };
      axis.noun = "module";
      axis.needs_distinct_files = true;
    } else {
      axis.candidate = [&](const Point& prefix) {
        return with_prefix(stack_, request_.part, fs::absolute(prefix));
      };
    }
    Ends ends{points.front(), points.back()};
    axis.is_direction_known = !request_.good.empty();
    if (axis.is_direction_known) {
      const auto place = [&](const std::string& point, const char* flag) {
        if (!contains(points, point)) Word{point, flag}.reject(unknown_word(axis.noun, point, points));
        return std::ranges::find(points, point);
      };
      const auto good = place(request_.good, "--good");
      const auto bad = place(request_.bad, "--bad");
      ends = {*std::min(good, bad), *std::max(good, bad), bad < good};
    }
    ListHistory history(points);
    return over_history(axis, history, ends, [](const Point&) { return Strings(); });
  }

  int over_commits() {
    const Checkout checkout(request_.git);
    const Point good = checkout.commit(request_.good, "--good");
    const Point bad = checkout.commit(request_.bad, "--bad");
    const Ends ends = checkout.is_ancestor(bad, good) ? Ends{bad, good, true} : Ends{good, bad, false};
    // A search that runs within the checkout would otherwise show in `git status`.
    if (is_within(out_, checkout.folder()) && names_in(out_) == Strings{"lock"})
      replace_file(out_ / ".gitignore", "*\n");
    // The worktree has the same path each time, for the sake of a compiler's cache.
    fs::remove_all(out_ / "worktree.gamut");
    GitHistory history(checkout, out_ / "worktree.gamut", request_.first_parent);
    const Axis axis{
        "commit",
        [&](const Point& commit) { return built(commit, true, [&] { return history.check_out(commit); }); },
        [&](const Point& commit) { return checkout.title(commit); }};
    return over_history(axis, history, ends, [&](const Point& commit) {
      const Point merge = checkout.merge_of(commit, ends.newer);
      return Strings{"The commit is " + commit +
                     (merge.empty() ? "." : ". It was merged by " + checkout.title(merge) + ".")};
    });
  }

  int over_settings() {
    const Settings settings{read_environment_file(request_.good_environment),
                            read_environment_file(request_.bad_environment)};
    const Strings differing = settings.differing();
    if (differing.empty())
      throw InputError("--good-env and --bad-env set the same variables to the same values");
    secrets_.add(settings.good).add(settings.bad);
    question_.add(assignments(settings.good)).add(assignments(settings.bad));
    // The variables that both files share are inherited like the shell's, and so stay out of the report.
    for (const auto& [name, value] : settings.good) setenv(name.c_str(), value.c_str(), 1);
    for (const std::string& name : differing) {
      if (name != "PATH") unsetenv(name.c_str());
      stack_.environment.erase(name);
    }
    const auto candidate = [&](const Point& point) {
      Candidate chosen{stack_};
      for (const auto& [name, value] : settings.with(split(point, ' '))) {
        if (contains(differing, name) || context_.data.matters(name)) chosen.stack.environment[name] = value;
      }
      return chosen;
    };
    const auto title = [&](const Point& point) {
      if (point.empty() || point == point_of(differing))
        return std::string(point.empty() ? "the good environment" : "the bad environment");
      const Strings names = split(point, ' ');
      return names.size() > 4 ? fmt::format("{} of the bad settings", names.size())
                              : "the bad " + join(names, ", ");
    };
    Axis axis{"setting", candidate, title};
    Trials trials = trials_on(axis);
    Ends ends{"", point_of(differing)};
    Evidence evidence(trials, symptom_at(ends, axis, trials), request_.confidence);
    Strings names = fewest_settings(differing, evidence);
    BisectAnswer answer{"", {}, point_of(names), "", title};
    for (std::string& name : names) name = settings.describe(name);
    answer.sentence =
        fmt::format("Of {} differences, the symptom takes only: {}", differing.size(), join(names, ", "));
    return finish(answer, axis, trials, evidence, kAsExpected);
  }

  int step() const {
    const Axis axis{"commit", [&](const Point&) {
                      if (request_.build.empty()) return Candidate{stack_};
                      const Checkout checkout(".");
                      const bool is_clean = !checkout.has_changes();
                      return built(is_clean ? checkout.commit("HEAD", "--step") : checkout.folder().string(),
                                   is_clean, [&] { return checkout.folder(); });
                    }};
    const TemporaryFolder logs;
    int status = kStepSkipped;
    for (unsigned run = 0; run < std::max(request_.tries, 1U); ++run) {
      const Trial trial = try_once(axis, "this commit", out_.empty() ? logs.path() : out_ / "logs");
      if (!trial.problem.empty()) break;
      bool is_hidden = false;
      for (const auto& [case_name, outcome] : trial.cases) {
        if (!is_failure(outcome.verdict)) continue;
        const bool is_new = is_strict_ || outcome.known_issue.empty();
        if (request_.symptom.empty() ? is_new : outcome.sign == request_.symptom)
          return request_.seeks_fix ? 0 : 1;
        is_hidden = is_hidden || (is_new && outcome.verdict != Verdict::noisy);
      }
      if (!is_hidden) status = request_.seeks_fix ? 1 : 0;
    }
    return status;
  }

 private:
  Candidate built(const std::string& source, bool may_reuse, std::function<fs::path()> check_out) const {
    // An MPI is built with the stack's modules, and a library with the stack's MPI too.
    Environment environment;
    if (request_.part != "mpi")
      environment = tool_environment(find_stack(stack_, context_.data, context_.installation), stack_);
    if (request_.part == "mpi" && !stack_.modules.empty())
      environment = load_modules(stack_.modules).environment;
    return with_prefix(stack_, request_.part,
                       built_prefix({request_.build, environment, source, may_reuse, std::move(check_out)},
                                    context_.installation.cache()));
  }

  Trial try_once(const Axis& axis, const Point& point, const fs::path& logs) const {
    announce("testing " + axis.title(point));
    Trial trial;
    try {
      trial = tester_.run(axis.candidate(point), logs);
    } catch (const SetupError& error) {
      trial.problem = secrets_.hidden_in(printable(error.what()));
    }
    announce(axis.title(point) + ": " + summary(trial));
    return trial;
  }

  Trials trials_on(const Axis& axis) {
    const auto run = [&](const Point& point) {
      Trial trial = try_once(axis, point, out_ / "logs" / Digest().add(point).hex());
      if (axis.needs_distinct_files && trial.problem.empty()) {
        const Point& other = builds_.emplace(trial.build, point).first->second;
        if (other != point) trial.problem = "its ranks loaded the very files of " + other;
      }
      return trial;
    };
    Trials trials(run, out_ / "trials.jsonl", question_.hex());
    for (const Point& point : trials.points()) builds_.emplace(trials.first(point).build, point);
    return trials;
  }

  // This also sets `ends.is_fix` if the direction is not known.
  Symptom symptom_at(Ends& ends, const Axis& axis, Trials& trials) const {
    const auto give_up = [&](const std::string& why) {
      trials.finish();
      return SetupError(why);
    };
    if (ends.older == ends.newer) throw InputError("the two ends are the same " + axis.noun);
    for (const Point& end : {ends.older, ends.newer}) {
      if (const std::string& problem = trials.first(end).problem; !problem.empty())
        throw give_up(fmt::format("an end, {}, cannot be tested: {}", axis.title(end), problem));
    }
    const auto between = [&](const Ends& way, std::size_t run, bool with_known) {
      while (trials.at(way.bad()).size() <= run) trials.another(way.bad());
      return symptom_between(trials.first(way.good()), trials.at(way.bad())[run], request_.symptom,
                             with_known);
    };
    const Ends reversed{ends.older, ends.newer, !ends.is_fix};
    const std::vector<Ends> ways = axis.is_direction_known ? std::vector{ends} : std::vector{ends, reversed};
    const unsigned usual_tries = request_.confidence > 0 ? kUsualTries : 1;
    const unsigned tries = request_.tries != 0 ? request_.tries : usual_tries;
    for (unsigned run = 0; run < tries; ++run) {
      for (const Ends& way : ways) {
        if (const auto symptom = between(way, run, is_strict_)) {
          ends = way;
          announce("the symptom is " + symptom->sign);
          return *symptom;
        }
      }
      // Where either end may be the bad one, a new symptom at the other gets a second run if there is one.
      const bool has_looked_enough = run != 0 || axis.is_direction_known || tries == 1;
      for (const Ends& way : ways) {
        if (const auto known = between(way, run, true); known && has_looked_enough)
          throw give_up("the ends differ only in known defects; to seek one, add --strict, or --symptom " +
                        shell_quoted(known->sign));
      }
      if (axis.is_direction_known && between(reversed, 0, is_strict_) && request_.symptom.empty())
        throw give_up(
            "the good end has a failure that the bad end has not, and not the other way round; are they "
            "swapped?");
    }
    throw give_up(fmt::format(
        "in {} runs, the bad end showed no {} that the good end has not\n  {}: {}\n  {}: {}", tries,
        request_.symptom.empty() ? "failure" : request_.symptom, axis.title(ends.older),
        summary(trials.first(ends.older)), axis.title(ends.newer), summary(trials.first(ends.newer))));
  }

  int over_history(const Axis& axis, History& history, Ends ends,
                   const std::function<Strings(const Point&)>& notes_on) {
    Trials trials = trials_on(axis);
    Evidence evidence(trials, symptom_at(ends, axis, trials), request_.confidence);
    const Boundary found = find_change(history, ends, evidence);
    const Sight::Kind expected = ends.is_fix ? Sight::shown : Sight::absent;
    const auto parent = std::ranges::find_if(
        found.before, [&](const Point& point) { return evidence.look(point).kind == expected; });
    const Point before = parent != found.before.end() ? *parent : ends.older;
    BisectAnswer answer{fmt::format("The first {} {} is {}", ends.is_fix ? "fixed" : "bad", axis.noun,
                                    axis.title(found.after)),
                        notes_on(found.after), ends.is_fix ? before : found.after,
                        ends.is_fix ? found.after : before, axis.title};
    Strings skipped;
    for (const Point& point : found.skipped) skipped.push_back(axis.title(point));
    if (!skipped.empty()) {
      answer.sentence += ", or one that could not be judged";
      answer.notes.push_back("Those are: " + join(skipped, "; ") + ".");
    }
    return finish(answer, axis, trials, evidence, skipped.empty() ? kAsExpected : kUnexpected);
  }

  int finish(const BisectAnswer& answer, const Axis& axis, Trials& trials, const Evidence& evidence,
             int status) const {
    const std::string report =
        bug_report(answer, trials, evidence, request_.command_line, secrets_, context_.data);
    OwnFiles(out_ / kListOfReports).write(out_ / "bisect.md", report);
    trials.finish();
    std::cout << report << std::flush;
    announce("the report is " + (out_ / "bisect.md").string());
    const Symptom& symptom = evidence.symptom();
    add_reproducer(answer, axis, symptom.example(symptom.first_to_show(trials.at(answer.with)))->second);
    return status;
  }

  // The search has its answer, so a failure here does not change the exit status.
  void add_reproducer(const BisectAnswer& answer, const Axis& axis, const Outcome& outcome) const try {
    if (!request_.command.program.empty() || outcome.configuration.empty()) return;
    std::optional<FailedCase> failed = tester_.fail_again(axis.candidate(answer.with), outcome);
    if (!failed)
      return announce("there is no reproducer, because " + outcome.case_name +
                      " did not fail again by itself");
    failed->history = {answer.sentence + ".",
                       "The problem is absent from " + answer.title(answer.without) + "."};
    announce(write_reproduction(*failed, find_reproducer(*failed, Seconds(kUsualSecondsToShrink), context_),
                                out_, context_));
  } catch (const SetupError& error) {
    announce("there is no reproducer: " + secrets_.hidden_in(printable(error.what())));
  }

  StackSpec stack_;
  const BisectRequest& request_;
  bool is_strict_;
  fs::path out_;
  const Context& context_;
  Tester tester_;
  Secrets secrets_;
  Digest question_;
  std::map<std::string, Point> builds_;
};

void claim_folder(const fs::path& out) {
  const fs::path journal = out / "trials.jsonl";
  const bool has_searched = Regex("^[0-9a-f]{16}\n").found_in(beginning_of(journal));
  if (is_taken(journal) && !has_searched) refuse_to_overwrite(journal);
  const OwnFiles own(out / kListOfReports);
  // A folder from a released Gamut may have no list of its reports.
  const bool has_unlisted_reports = has_searched && !own.has_list();
  for (const fs::path& report : {out / "bisect.md", out / "bisect.md.previous"}) {
    const bool reads_like_one = Regex(R"(^# (The first|Of \d+ differences))").found_in(beginning_of(report));
    if (has_unlisted_reports && reads_like_one) own.adopt(report);
    if (is_taken(report) && !own.holds(report)) refuse_to_overwrite(report);
  }
}

}  // namespace

int bisect(const Matrix& matrix, const PlanOptions& options, const BisectRequest& request,
           const fs::path& out, const Context& context) {
  Bisection bisection(matrix, options, request, out, context);
  if (request.is_step) return bisection.step();
  claim_folder(out);
  claim_reproducer_files(out);
  const FileLock one_at_a_time(out / "lock");
  if (fs::exists(out / "bisect.md")) fs::rename(out / "bisect.md", out / "bisect.md.previous");
  remove_reproducer_files(out);
  if (!request.git.empty()) return bisection.over_commits();
  return request.good_environment.empty() ? bisection.over_list() : bisection.over_settings();
}

}  // namespace gamut
