// Seeded vectors of every type and shape, for property tests.
#pragma once
#include <random>
#include "common/types/data_type.h"
#include "common/types/value.h"
#include "common/vectors/vector.h"

namespace stoa::test {
using Random = std::mt19937_64;

/// Scalars, nullable ones, and a few nested types.
std::vector<DataType> sampleTypes();
/// One of: constant, few distinct, runs short and long, sparse, ascending, or random over the whole range.
Value::List randomValues(const DataType& type, size_t rows, Random& random);
/// The values as a flat or a dictionary vector.
Vector randomEncoding(const DataType& type, const Value::List& values, Random& random);
Value::List valuesOf(const Vector& vector);
}  // namespace stoa::test
