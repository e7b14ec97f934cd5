// Random datatypes, and smaller ones for when they fail.
#pragma once

#include <functional>

#include "suites/lib/reference/type_tree.h"

namespace gamut {

// The arguments of a communication call.
struct TypedCount {
  TypeTree type;
  int count;
};

// Returns a type that is legal to receive into, up to four constructors deep. All its entries have one basic
// type and are aligned, because the standard leaves the padding of other types to the implementation.
TypedCount random_type(std::uint64_t seed);

// Returns such a type, `depth` constructors deep, whose entries are single bytes.
TypeTree random_type_of_bytes(std::uint64_t seed, int depth);

// Each result is one step simpler than `tree`, and is legal to receive into.
std::vector<TypeTree> simpler_types(const TypeTree& tree);

// Simplifies `failing` for as long as it `fails`. It asks the same questions on every rank, given the same
// answers.
TypedCount shrink(TypedCount failing, const std::function<bool(const TypedCount&)>& fails);

}  // namespace gamut
