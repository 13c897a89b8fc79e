// Which of our types stands for each of Arrow's.
#pragma once
#include <arrow/type.h>
#include "common/types/data_type.h"

namespace stoa {
/// Times of day, and decimals of more digits than ours, become text. Throws NOT_IMPLEMENTED if there is no such type.
DataType typeFromArrow(const arrow::Field& field);

/// The type that an extension is stored as; any other type itself.
const arrow::DataType& storageOf(const arrow::DataType& type);

template <class Kind>
const Kind& as(const arrow::DataType& type) {
  return static_cast<const Kind&>(type);
}

inline int scaleOf(arrow::TimeUnit::type unit) { return 3 * static_cast<int>(unit); }
}  // namespace stoa
