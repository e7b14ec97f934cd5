// Turns a row of features into an operation, by drawing all that the row leaves open.
#pragma once

#include "suites/lib/program/rows.h"

namespace gamut::program {

class Drawing {
 public:
  // `limits` are sizes in bytes at which the stack changes its protocol or its algorithm.
  Drawing(int ranks, std::vector<long> limits, Random& random);

  // An axis that the row lacks gets its simplest value.
  Operation operation(const CallInfo& call, const Row& row);

 private:
  bool chance(int one_in) { return random_.below(one_in) == 0; }
  int between(int least, int most) { return static_cast<int>(random_.between(least, most)); }

  std::vector<int> some_ranks(int count);
  Communicator communicator(const std::string& kind);
  TypeTree derived_type(bool is_shifted);
  void draw_types(const std::string& kind, Operation& operation);
  void draw_values(const std::string& combiner, Operation& operation);
  void draw_memory(const std::string& kind, const std::string& host_side, Operation& operation);
  int units(const Operation& operation);

  int ranks_;
  std::vector<long> limits_;
  Random& random_;
  // A communicator takes long to make, so a program has only one of each kind.
  std::map<std::string, Communicator> communicators_;
};

}  // namespace gamut::program
