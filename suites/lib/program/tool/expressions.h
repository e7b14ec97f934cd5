// The C expressions for ranks, arguments and expected values.
#pragma once

#include "suites/lib/program/script.h"

namespace gamut::program {

std::string joined(const Names& parts, const std::string& separator);
std::string c_type_of(Element element);

// Returns a condition that holds on `ranks`, and on no other rank of `among`. It is "" if they are the same.
std::string condition_for(RankSet ranks, RankSet among);

// `texts` has an expression for each rank. The result is one expression for all of `ranks`.
std::string by_rank(const Names& texts, RankSet ranks);

// Evenly spaced cells, whose values are evenly spaced too.
struct Progression {
  long first_cell;
  long cell_step;
  long length;
  long long first_value;
  long long value_step;
};

// Returns the longest progression that includes `cell`.
Progression progression_through(const std::vector<ExpectedCell>& cells, long cell);

// Returns a text such as "6 + 40 * i".
std::string linear_in_i(long long first, long long step);

}  // namespace gamut::program
