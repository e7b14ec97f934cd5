#pragma once

#include <array>

namespace gamut {

struct FatalSignal {
  // The text names the signal, the function that got it, and the MPI call above that function.
  std::array<char, 400> text{};
  std::array<char, 128> function{};  // This is the innermost function that has a name.
};

// From now on, `report` is called from the handler of the first signal that ends this process. The signal
// then goes on to the handler that was there before, such as the MPI's own.
void report_fatal_signals(void (*report)(const FatalSignal&));

}  // namespace gamut
