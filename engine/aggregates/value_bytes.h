// Values of any type as strings, so that a function written for strings serves arrays, tuples and maps too.
#pragma once
#include <string>
#include "common/types/data_type.h"
#include "common/vectors/vector.h"

namespace stoa {
/// Appends bytes that compare as the values do in ORDER BY, and that are never empty.
void appendValueBytes(const Vector& vector, size_t row, std::string& bytes);

/// A flat vector of each row's bytes.
Vector toValueBytes(const Vector& vector);

/// The reverse of toValueBytes(). An empty string gives the type's default.
Vector fromValueBytes(const Vector& strings, const DataType& type);
}  // namespace stoa
