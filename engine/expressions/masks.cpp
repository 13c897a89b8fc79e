// Byte masks. The loops are plain enough for the compiler to vectorise.
#include "engine/expressions/masks.h"
#include <algorithm>
#include "common/simd/compare.h"
#include "common/simd/selection.h"
#include "common/vectors/vector_ops.h"

namespace stoa {
namespace {
template <class Combine>
void combineMarks(Mask& mask, const UInt8* __restrict marks, Combine combine) {
  UInt8* __restrict out = mask.data();
  for (size_t row = 0, rows = mask.size(); row < rows; ++row) out[row] = combine(out[row], marks[row]);
}

/// A mask of the entries of a constant or a dictionary, as one of its rows.
Mask markByEntry(const Vector& vector, const Mask& entries) {
  const size_t rows = vector.size();
  if (vector.isConstant()) return {rows, entries[0]};
  const size_t marked = std::count(entries.begin(), entries.end(), 1);
  if (marked == 0 || marked == entries.size()) return {rows, marked > 0};
  Mask mask(rows);
  const UInt32* __restrict codes = vector.codes();
  if (marked == 1 || marked + 1 == entries.size()) {  // As after = and !=. Comparing codes beats looking them up.
    const UInt32 odd_one = std::find(entries.begin(), entries.end(), marked == 1) - entries.begin();
    markInRange<UInt32>({codes, rows}, odd_one, odd_one, marked != 1, mask.data());
  } else {
    const UInt8* __restrict marks = entries.data();
    UInt8* __restrict out = mask.data();
    for (size_t row = 0; row < rows; ++row) out[row] = marks[codes[row]];
  }
  return mask;
}
}  // namespace

Mask markRows(const Vector& condition, bool truth) {
  if (!condition.isFlat()) return markByEntry(condition, markRows(condition.values(), truth));
  Mask mask(condition.size());
  dispatchNumber(condition.type(), [&]<class T> { markInRange<T>(condition.span<T>(), 0, 0, truth, mask.data()); });
  if (condition.nulls()) removeMarks(mask, condition.nulls());
  return mask;
}

Mask markNulls(const Vector& vector) {
  if (!vector.mayHaveNulls()) return {vector.size(), 0};
  if (!vector.isFlat()) return markByEntry(vector, markNulls(vector.values()));
  Mask mask(vector.size());
  std::copy_n(vector.nulls(), vector.size(), mask.data());
  return mask;
}

void addMarks(Mask& mask, const UInt8* marks) {
  combineMarks(mask, marks, [](UInt8 old, UInt8 mark) { return old | mark; });
}

void removeMarks(Mask& mask, const UInt8* marks) {
  combineMarks(mask, marks, [](UInt8 old, UInt8 mark) { return old & ~mark; });
}

void keepMarks(Mask& mask, const UInt8* marks) {
  combineMarks(mask, marks, [](UInt8 old, UInt8 mark) { return old & mark; });
}

void invertMarks(Mask& mask) {
  for (UInt8& mark : mask) mark ^= 1;
}

Selection selectMarked(const Mask& mask) {
  Selection rows(mask.size());
  rows.resize(selectNonZero(mask, rows.data()));
  return rows;
}

Vector spread(const Vector& values, Rows selected, size_t rows, UInt32 filler) {
  Selection sources(rows, filler);
  for (size_t i = 0; i < selected.size(); ++i) sources[selected[i]] = i;
  return gather(values, sources);
}
}  // namespace stoa
