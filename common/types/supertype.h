// The type that values of several types share, as in the branches of `if` or the elements of an array.
#pragma once
#include <optional>
#include "common/types/data_type.h"

namespace stoa {
/// The smallest type that holds every value of all `types` exactly, if there is one. Nothing for no types.
std::optional<DataType> findSupertype(std::span<const DataType> types);
/// Throws NO_COMMON_TYPE where findSupertype finds none.
DataType supertype(std::span<const DataType> types);

/// The integer type of `bytes` bytes, or of 8 if that is more.
DataType integerType(bool is_signed, size_t bytes);
}  // namespace stoa
