// Conditions as one byte a row, and moving between all of a block's rows and some of them.
#pragma once
#include "common/vectors/vector.h"

namespace stoa {
/// One byte a row: 1 or 0.
using Mask = Buffer<UInt8>;

/// Marks the rows of a number vector, in any encoding, whose truth is `truth`. NULL is neither true nor false.
Mask markRows(const Vector& condition, bool truth = true);
Mask markNulls(const Vector& vector);

void addMarks(Mask& mask, const UInt8* marks);
void removeMarks(Mask& mask, const UInt8* marks);
void keepMarks(Mask& mask, const UInt8* marks);
void invertMarks(Mask& mask);
Selection selectMarked(const Mask& mask);

/// The inverse of gather: `rows` rows, of which row selected[i] is row i of `values` and all others are row `filler`.
Vector spread(const Vector& values, Rows selected, size_t rows, UInt32 filler = 0);
}  // namespace stoa
