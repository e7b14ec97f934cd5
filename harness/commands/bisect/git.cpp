#include "harness/commands/bisect/git.h"

#include <set>

#include "harness/support/errors.h"

namespace gamut {
namespace {

constexpr Seconds kGitLimit{1800};

// These variables would lead git to another repository than `folder`.
Captured try_git(const fs::path& folder, const Strings& arguments) {
  Strings words{
      "env", "-u",  "GIT_DIR", "-u", "GIT_WORK_TREE", "-u", "GIT_INDEX_FILE", "git", "--no-optional-locks",
      "-C",  folder};
  append(words, arguments);
  return capture({words}, kGitLimit);
}

std::string git(const fs::path& folder, const Strings& arguments) {
  const Captured result = try_git(folder, arguments);
  if (!result.exit.ok())
    throw SetupError(
        fmt::format("git {}: {}", join(arguments, " "), first_lines(result.err + result.out, 4)));
  return trimmed(result.out);
}

}  // namespace

Checkout::Checkout(const fs::path& folder) : folder_(fs::absolute(folder).lexically_normal()) {
  const Captured found = try_git(folder_, {"rev-parse", "--git-dir"});
  if (!found.exit.ok())
    throw InputError(fmt::format("{} is no git checkout: {}", folder_.string(), first_lines(found.err, 1)));
  if (const Captured top = try_git(folder_, {"rev-parse", "--show-toplevel"}); top.exit.ok())
    folder_ = trimmed(top.out);
}

Point Checkout::commit(const std::string& revision, const std::string& flag) const {
  const Captured found =
      try_git(folder_, {"rev-parse", "--verify", "--end-of-options", revision + "^{commit}"});
  if (!found.exit.ok())
    throw InputError(fmt::format("{}: {} has no commit '{}'", flag, folder_.string(), printable(revision)));
  return trimmed(found.out);
}

bool Checkout::is_ancestor(const Point& older, const Point& newer) const {
  return try_git(folder_, {"merge-base", "--is-ancestor", older, newer}).exit.ok();
}

bool Checkout::has_changes() const {
  return !git(folder_, {"status", "--porcelain", "--untracked-files=no"}).empty();
}

std::string Checkout::title(const Point& commit) const {
  return printable(
      git(folder_, {"log", "-1", "--no-show-signature", "--abbrev=9", "--format=%h %s", commit, "--"}));
}

Point Checkout::merge_of(const Point& commit, const Point& tip) const {
  const std::string merges = git(
      folder_, {"rev-list", "--ancestry-path", "--merges", "--topo-order", "--reverse", commit + ".." + tip});
  for (const Point& merge : split(merges, '\n')) {
    if (!is_ancestor(commit, merge + "^")) return merge;
  }
  return "";
}

GitHistory::GitHistory(const Checkout& checkout, fs::path worktree, bool first_parent)
    : worktree_(std::move(worktree)), walk_(first_parent ? Strings{"--first-parent"} : Strings()) {
  git(checkout.folder(),
      {"clone", "--quiet", "--shared", "--no-checkout", "--origin", "origin", ".", worktree_});
  // Submodules may be named relative to the origin.
  if (const Captured origin = try_git(checkout.folder(), {"remote", "get-url", "origin"}); origin.exit.ok())
    git(worktree_, {"remote", "set-url", "--", "origin", trimmed(origin.out)});
}

Strings GitHistory::commits(Strings arguments) const {
  arguments.insert(arguments.begin(), walk_.begin(), walk_.end());
  arguments.insert(arguments.begin(), "rev-list");
  return split(git(worktree_, arguments), '\n');
}

const fs::path& GitHistory::check_out(const Point& commit) const {
  git(worktree_, {"checkout", "--quiet", "--force", "--detach", commit});
  git(worktree_, {"clean", "--quiet", "-ffdx"});
  return worktree_;
}

Boundary GitHistory::bisect(const Point& older, const Point& newer, const SideOf& side_of) {
  Strings start{"bisect", "start", "--no-checkout", "--term-old=before", "--term-new=after"};
  append(start, walk_);
  append(start, {newer, older, "--"});
  git(worktree_, start);
  Boundary found{{}, newer};
  for (std::set<Point> skipped;;) {
    found.skipped = commits({found.after, "--not", "--glob=refs/bisect/before-*"});
    std::erase(found.skipped, found.after);
    if (std::ranges::all_of(found.skipped, [&](const Point& commit) { return skipped.contains(commit); }))
      break;
    const Point next = git(worktree_, {"rev-parse", "BISECT_HEAD"});
    const Side side = side_of(next);
    if (side == Side::skipped && skipped.insert(next).second) {
      try_git(worktree_, {"bisect", "skip", next});  // This fails when only skipped commits are left.
      continue;
    }
    const Captured marked = try_git(worktree_, {"bisect", side == Side::after ? "after" : "before", next});
    if (side == Side::skipped || (!marked.exit.ok() && marked.exit.code != 2))
      throw SetupError("git bisect cannot go on: " + first_lines(marked.err + marked.out, 4));
    if (side == Side::after) found.after = next;
  }
  Strings suspects = found.skipped;
  suspects.push_back(found.after);
  for (const Point& suspect : suspects) {
    for (const Point& parent :
         split(git(worktree_, {"rev-parse", suspect + (walk_.empty() ? "^@" : "^")}), '\n')) {
      if (!contains(suspects, parent) && !contains(found.before, parent)) found.before.push_back(parent);
    }
  }
  return found;
}

}  // namespace gamut
