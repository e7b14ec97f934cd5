#pragma once

#include <chrono>
#include <functional>
#include <vector>

namespace gamut {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
constexpr Seconds kNoLimit = Seconds::max();

using Descriptors = std::vector<int>;

// Every wait of the harness is this loop. It calls `is_done` whenever one of the `sources` can be read, and
// at least every 20 ms, so that `is_done` can look at clocks, exits and signals too. It returns false if
// `limit` passes first. A negative descriptor is ignored.
bool wait_until(const std::function<bool()>& is_done, Seconds limit = kNoLimit,
                const std::function<Descriptors()>& sources = {});

}  // namespace gamut
