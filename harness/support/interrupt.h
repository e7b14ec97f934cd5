// Ctrl-C and like signals are held pending and not handled, and every wait looks for them. That way each step
// can end its processes and save its results, with no handler and no flag.
#pragma once

#include <exception>

namespace gamut {

class Interrupted : public std::exception {};

// Call once, before any thread starts.
void hold_interrupts();

// A command that has nothing to end or to save may let the signals act at once again.
void release_interrupts();

int pending_interrupt();

void throw_if_interrupted();

}  // namespace gamut
