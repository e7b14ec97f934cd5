// Checks a file against an Image, as a Mirror checks a buffer.
#pragma once

#include <algorithm>

#include "suites/lib/mpi/shared_file.h"

namespace gamut {

// A file has no margins.
inline Bytes contents_before(const Image& image) {
  return {image.before().begin() + Image::kMargin, image.before().end() - Image::kMargin};
}

// Call this on all ranks, once they have closed the file.
inline void expect_file_as_imaged(const SharedFile& file, const Image& image) {
  const std::optional<Bytes> found = file.contents_on_rank_0();
  if (!found) return;
  Bytes framed = image.before();
  const std::size_t size = framed.size() - 2 * Image::kMargin;
  if (found->size() != size)
    FAIL() << kWrongDataLabel << "the file has " << found->size() << " bytes, not " << size;
  std::copy(found->begin(), found->end(), framed.begin() + Image::kMargin);
  if (const auto wrong = image.mismatch(framed)) ADD_WRONG_DATA() << *wrong << ", in the file";
}

}  // namespace gamut
