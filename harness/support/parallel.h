#pragma once

#include <cstddef>
#include <functional>

namespace gamut {

// Calls `work` with each index below `count`, on up to `threads` threads. If calls throw, no more begin, and
// the exception of the lowest index is thrown again.
void in_parallel(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& work);

}  // namespace gamut
