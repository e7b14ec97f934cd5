// Ctrl-C and its kin are held pending rather than handled, and every wait looks for them. That way each
// step can end its processes and save its results, with no handler and no flag.
#pragma once

#include <exception>

namespace gamut {

class Interrupted : public std::exception {};

// Call once, before any thread starts.
void hold_interrupts();

// The signal that is pending, or 0.
int pending_interrupt();

void throw_if_interrupted();

}  // namespace gamut
