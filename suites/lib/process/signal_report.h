#pragma once

#include <array>

namespace gamut {

struct FatalSignal {
  std::array<char, 400> text{};      // the signal, the function that it struck, and the MPI call above that
  std::array<char, 128> function{};  // the innermost one that has a name
};

// From now on, `report` is called from the handler of the first signal that ends this process. The signal
// then goes on to the handler that was there before, such as the MPI's own.
void report_fatal_signals(void (*report)(const FatalSignal&));

}  // namespace gamut
