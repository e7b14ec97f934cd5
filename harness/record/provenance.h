#pragma once

#include "harness/model/results.h"

namespace gamut {

// Each line has a label and a text.
using Provenance = std::vector<std::pair<std::string, std::string>>;

Provenance provenance_of(const Origin& origin);
Provenance provenance_of(const Configuration& configuration);
Provenance provenance_of_parts(const Results& results);
Provenance provenance_of(const Results& results);

Strings stack_versions(const Results& results);

std::string provenance_text(const Results& results);
std::string provenance_markdown(const Results& results);

// Returns the origin of this process, whose command line is `arguments`. It holds none of the secrets.
Origin this_origin(const Strings& arguments, const Secrets& secrets);

}  // namespace gamut
