// Finds the distinct strings of a row group.
#pragma once
#include "common/vectors/vector.h"

namespace stoa {
/// The same rows as a dictionary of distinct entries, in order of appearance, and all used. NULL becomes ''.
Vector buildDictionary(const Vector& strings);
}  // namespace stoa
