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

// Parses what is left once GoogleTest has taken its own flags.
Options parse_options(int argc, char** argv, const Catalog& catalog);

// Returns the case that the command line names, if it names exactly one and uses no wildcard.
const CaseDefinition* sole_case(const Catalog& catalog, const Options& options,
                                const std::string& gtest_filter);

// Returns the case's line of --gamut-list, a JSON object that protocol.h describes.
std::string listing_line(const CaseDefinition& definition, bool lacks_call);

}  // namespace gamut
