// A loop over two number vectors that the compiler can vectorise whether they are flat or constant.
#pragma once
#include <algorithm>
#include "engine/functions/function.h"

namespace stoa {
constexpr size_t kChunkRows = 256;

/// Shows a flat or constant vector as arrays of kChunkRows values, so that one loop serves both encodings.
template <class T>
class Chunks {
 public:
  explicit Chunks(const Vector& vector) : flat_(vector.isFlat() ? vector.data<T>() : nullptr) {
    if (!flat_) std::fill_n(repeated_, kChunkRows, *vector.values().data<T>());
  }
  const T* at(size_t row) const { return flat_ ? flat_ + row : repeated_; }

 private:
  const T* flat_;
  T repeated_[kChunkRows];
};

/// `combine(left[row], right[row])` for every row, with both read as T and the results stored as Result.
template <class T, class Result = T, class Combine>
Vector pairwise(const Vector& left, const Vector& right, Combine combine) {
  const size_t rows = left.size();
  const Chunks<T> lefts(left);
  const Chunks<T> rights(right);
  Buffer<Result> results(rows);
  for (size_t start = 0; start < rows; start += kChunkRows) {
    const T* __restrict one = lefts.at(start);
    const T* __restrict other = rights.at(start);
    Result* __restrict out = results.data() + start;
    const size_t count = std::min(kChunkRows, rows - start);
    for (size_t i = 0; i < count; ++i) out[i] = static_cast<Result>(combine(one[i], other[i]));
  }
  return Vector::flat(std::move(results));
}

/// For operations that give the same bits for signed and unsigned integers. Both arguments and the result have one
/// width; `Operation` sees 64-bit unsigned numbers, which the compiler narrows again.
template <class Operation>
Vector pairwiseWrapping(Vectors arguments, PhysicalType result) {
  return dispatchWidth(widthOf(result), [&]<class T> {
    const auto combine = [](UInt64 left, UInt64 right) { return Operation()(left, right); };
    return pairwise<T>(arguments[0], arguments[1], combine).reinterpret(result);
  });
}

inline size_t widthOf(const DataType& type) { return widthOf(type.physical()); }
}  // namespace stoa
