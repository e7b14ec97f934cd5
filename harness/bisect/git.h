#pragma once

#include "harness/bisect/search.h"

namespace gamut {

// A user's checkout, which is only read.
class Checkout {
 public:
  // Throws InputError if it is none.
  explicit Checkout(const fs::path& folder);

  const fs::path& folder() const { return folder_; }
  // Throws InputError if there is no such commit.
  Point commit(const std::string& revision, const std::string& flag) const;
  bool is_ancestor(const Point& older, const Point& newer) const;
  bool has_changes() const;
  // Its short name and its subject.
  std::string title(const Point& commit) const;
  // The first merge on the way to `tip` that brought it into another branch, or "".
  Point merge_of(const Point& commit, const Point& tip) const;

 private:
  fs::path folder_;
};

// `git bisect`, in a clone that borrows the checkout's objects. Unlike `git worktree`, that leaves no trace
// there.
class GitHistory : public History {
 public:
  GitHistory(const Checkout& checkout, fs::path worktree, bool first_parent);

  Boundary bisect(const Point& older, const Point& newer, const SideOf& side_of) override;
  // The worktree, with that commit's files and no others.
  const fs::path& check_out(const Point& commit) const;

 private:
  Strings commits(Strings arguments) const;

  fs::path worktree_;
  Strings walk_;  // the options that say which parents count
};

}  // namespace gamut
