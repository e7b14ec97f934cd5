// Archives that run where they are unpacked. docs/bundles.md describes them.
#pragma once

#include "harness/matrix/matrix.h"

namespace gamut {

// Within a bundle: the matrix that it runs if it is given none.
constexpr const char* kBundleMatrix = "bundle.toml";

// Each unpacks the archive somewhere else and tries it there before giving it its name, and returns what to
// tell the user. They throw SetupError.
std::string make_bundle(const fs::path& archive, const Matrix& matrix, const Knowledge& knowledge,
                        const Installation& installation, unsigned parallel_jobs);
std::string make_sdk(const fs::path& archive, const Installation& installation);

}  // namespace gamut
