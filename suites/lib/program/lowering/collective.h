// What the collective calls share.
#pragma once

#include "suites/lib/program/lowering/builder.h"

namespace gamut::program {

// Returns what a member passes as the argument `root`.
Value root_argument(const Builder& builder, int index);

// Returns what to pass for a buffer that the standard ignores. It may allocate, so call it once.
Value ignored_buffer(Builder& builder, const MadeBuffer& usual, Side side);

// Writes each round of the call in its form. `arguments` are those before the communicator.
void add_rounds(Builder& builder, const std::function<Values(int index)>& arguments,
                const std::function<void(int round)>& fill, const std::function<void(int round)>& check);

}  // namespace gamut::program
