// Which pairs of a fabric to test, and whom to blame. An end is a node or a GPU. docs/acceptance.md has the
// method.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

namespace gamut::fabric {

using Pair = std::pair<int, int>;  // the lower end first
using Round = std::vector<Pair>;   // no end is in two of its pairs

// Every pair once, in as few rounds as there can be; or else the first `most` of them.
std::vector<Round> rounds_of(std::vector<int> ends, int most);

struct Measure {
  bool is_wrong = false;
  double small_seconds = 0;  // one way
  double large_seconds = 0;
};

struct Blame {
  enum Kind { wrong, slow } kind;
  int end;
  std::optional<int> other_end;  // of a link
  std::optional<int> good_peer;  // with which the end, or the link's first, was tried again
  double times_slower = 0;
};

struct Survey {
  std::map<Pair, Measure> links;  // the best times that each has had, and whether its data was ever wrong
  int rounds = 0;                 // without those that tried suspects again
  std::vector<Blame> blames;
};

// Tests a round's pairs at once, and gives a measure for each.
using Tester = std::function<std::vector<Measure>(const Round&)>;

// Only ends of the same group are paired. The seed chooses the sample, where `most_rounds` are not enough.
Survey survey(std::vector<std::vector<int>> groups, int most_rounds, unsigned seed, const Tester& test);

}  // namespace gamut::fabric
