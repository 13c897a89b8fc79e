// Finds the distinct strings of a row group.
#pragma once
#include "common/vectors/vector.h"

namespace stoa {
/// The same rows as a dictionary of distinct entries, in order of appearance, and all used. NULL becomes ''.
Vector buildDictionary(const Vector& strings);
/// Unless nine in ten rows are distinct.
bool isWorthCodes(const Vector& dictionary);
/// The same with its entries in order, which makes them compress better.
Vector sortDictionary(const Vector& dictionary);
}  // namespace stoa
