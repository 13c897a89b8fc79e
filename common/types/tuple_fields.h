// Pairs the fields of two tuple types.
#pragma once
#include <optional>
#include <vector>
#include "common/types/data_type.h"

namespace stoa {
/// For each field of `to`, the field of `from` that fills it, or none. Names decide if the two share any.
std::vector<std::optional<size_t>> matchFields(const DataType& from, const DataType& to);
}  // namespace stoa
