// A script names its calls and constants, and passes each argument as one machine word. On x86-64, AArch64
// and POWER, an integer or a pointer takes a whole register or stack slot, whatever its declared type.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <type_traits>

#include "suites/lib/program/script.h"
#include "suites/support/case.h"

namespace gamut {

using Word = std::intptr_t;
// No call of a script has more arguments. A call does not look at those that it lacks.
using Words = std::array<Word, 14>;

template <typename Argument>
Word word_of(Argument argument) {
  if constexpr (std::is_pointer_v<Argument>) {
    return reinterpret_cast<Word>(argument);
  } else {
    return static_cast<Word>(argument);
  }
}

Word constant_named(const std::string& name);
std::size_t size_of_c_type(const std::string& type);

// Throws if the call returns an error.
void call_with_words(const std::string& name, const Words& words);

// MPI gives a reduction's function no pointer of the caller's, so each needs an address of its own. The
// addresses are used in turn, and there are far more of them than a program has reductions under way.
Word address_for(const program::UserFunction& function);

}  // namespace gamut
