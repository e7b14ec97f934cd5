// A feature is one word that describes an operation, such as "in_place=yes". The sample's coverage, the
// triggers of known defects and the search for a reproducer all speak in features.
#pragma once

#include <set>

#include "suites/lib/program/program.h"

namespace gamut::program {

using Features = std::set<std::string>;

// The features of an axis exclude each other.
struct Axis {
  std::string name;
  Names values;
};

// Returns the axes along which the generator varies this call.
std::vector<Axis> axes_of(const CallInfo& call, bool uses_gpu);

// Says whether no valid operation of this call has both features.
bool exclude_each_other(const CallInfo& call, const std::string& one, const std::string& other);

// An operation with this feature moves no data, and so tests little of its other features.
bool moves_nothing(const std::string& feature);

// Besides a feature of each axis, the result has the call's name and finer features for triggers.
Features features_of(const Operation& operation, int ranks);

// Lists the features that set an operation apart from the simplest one, with spaces between them.
std::string notable_features(const Operation& operation, int ranks);

}  // namespace gamut::program
