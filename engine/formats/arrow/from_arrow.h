// Turns Arrow's arrays into vectors, for the Arrow formats and for Parquet.
#pragma once
#include <arrow/type_fwd.h>
#include "engine/formats/input/typed/value_fitting.h"

namespace stoa {
/// Some rows of an array that has passed Validate(); its offsets and codes are checked here. `type` is the field's.
/// Strings point into the array, which `owner` must keep alive.
SentValues fromArrow(const DataType& type, const arrow::ArrayData& array, size_t offset, size_t rows,
                     const Owner& owner);
}  // namespace stoa
