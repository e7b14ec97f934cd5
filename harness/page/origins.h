// When, where and with what the runs of a page were made.
#pragma once

#include "harness/record/stored.h"

namespace gamut {

// The run's folder, or its file where that has a name of its own, and its date.
std::string run_label(const StoredRun& run);

std::string origins_html(const std::vector<StoredRun>& runs);

}  // namespace gamut
