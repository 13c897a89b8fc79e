// Reads the names of types.
#pragma once
#include <string_view>
#include "common/types/data_type.h"

namespace stoa {
/// Takes what DataType::name() gives, and standard SQL's names such as BIGINT and VARCHAR(255). Throws if the text is
/// no type, or one that Stoa lacks.
DataType parseDataType(std::string_view text);

/// A list of columns such as `id UInt8, name String`.
Schema parseSchema(std::string_view text);
}  // namespace stoa
