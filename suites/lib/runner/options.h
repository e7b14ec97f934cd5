// A suite's command line.
#pragma once

#include <set>

#include "suites/support/catalog.h"

namespace gamut {

struct Options {
  bool list = false;
  Level level = Level::full;
  std::optional<std::string> verified_case;
  std::optional<std::set<std::string>> cases;
};

// For what is left once GoogleTest has taken its own flags.
Options parse_options(int argc, char** argv, const Catalog& catalog);

// The case that the command line names, if it names just one, and without wildcards.
const CaseDefinition* sole_case(const Catalog& catalog, const Options& options,
                                const std::string& gtest_filter);

// Ranks, name, level, GPUs; whether it runs alone, is advice, lacks a call, needs a GPU-aware MPI, and leaves
// a file to verify; section or "-"; and its calls, the other ones with a plus.
std::string listing_line(const CaseDefinition& definition, bool lacks_call);

}  // namespace gamut
