#pragma once

#include "harness/commands/bisect/search.h"

namespace gamut {

class Checkout {
 public:
  explicit Checkout(const fs::path& folder);

  const fs::path& folder() const { return folder_; }
  Point commit(const std::string& revision, const std::string& flag) const;
  bool is_ancestor(const Point& older, const Point& newer) const;
  bool has_changes() const;
  std::string title(const Point& commit) const;
  // Returns the first merge on the way to `tip` that brought the commit into another branch, or "".
  Point merge_of(const Point& commit, const Point& tip) const;

 private:
  fs::path folder_;
};

// Runs `git bisect` in a clone that borrows the checkout's objects, so that the checkout is only read.
class GitHistory : public History {
 public:
  GitHistory(const Checkout& checkout, fs::path worktree, bool first_parent);

  Boundary bisect(const Point& older, const Point& newer, const SideOf& side_of) override;
  const fs::path& check_out(const Point& commit) const;

 private:
  Strings commits(Strings arguments) const;

  fs::path worktree_;
  Strings walk_;
};

}  // namespace gamut
