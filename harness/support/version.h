#pragma once

#include <string_view>

namespace gamut {

// `range` is an exact version ("4.1.6"), a glob ("4.1.*"), or bounds that must all hold (">=4.1,<5").
// An unknown version, "", is in no range.
bool version_in_range(std::string_view version, std::string_view range);

bool is_older(std::string_view version, std::string_view other);

bool is_version_range(std::string_view range);

}  // namespace gamut
