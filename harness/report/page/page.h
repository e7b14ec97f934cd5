#pragma once

#include "harness/data_files/installation.h"

namespace gamut {

std::string report_page(const std::vector<fs::path>& runs, const Installation& installation);

}  // namespace gamut
