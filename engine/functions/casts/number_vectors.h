// Turns flat vectors of one physical number type into another.
#pragma once
#include "common/vectors/vector.h"

namespace stoa {
template <class From, class Convert>
Vector mapValues(const Vector& column, Convert convert) {
  Buffer<decltype(convert(From()))> results(column.size());
  auto* __restrict out = results.data();
  const From* values = column.data<From>();
  for (size_t row = 0, rows = column.size(); row < rows; ++row) out[row] = convert(values[row]);
  return Vector::flat(std::move(results));
}

/// As C++ would, integers wrapping around. Int128 converts to and from integers only.
Vector convertNumbers(const Vector& column, PhysicalType to);

/// Throws CANNOT_CONVERT_TYPE for a float that is infinite or NaN.
void checkFinite(const Vector& column, const DataType& to);
}  // namespace stoa
