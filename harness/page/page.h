#pragma once

#include "harness/knowledge/installation.h"

namespace gamut {

// report.html for these stored runs, from the files in data/page/. Throws InputError.
std::string report_page(const std::vector<fs::path>& runs, const Installation& installation);

}  // namespace gamut
