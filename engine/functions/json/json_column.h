// Builds a column of any type from JSON values.
#pragma once
#include "common/text/text_options.h"
#include "common/types/data_type.h"
#include "common/vectors/vector.h"
#include "engine/functions/json/json_value.h"

namespace stoa {
class JsonColumn {
 public:
  virtual ~JsonColumn() = default;
  /// Adds one row. If the value is missing or does not suit the type, that is the default and the answer is false.
  virtual bool add(MaybeJson value) = 0;
  /// A flat vector. Called once.
  virtual Vector finish() = 0;
};
using JsonColumnPtr = std::unique_ptr<JsonColumn>;

/// Throws if no JSON value can be of that type.
JsonColumnPtr makeJsonColumn(const DataType& type, const TextOptions& options);
/// Strings of JSON.
JsonColumnPtr makeRawColumn();
JsonColumnPtr makeArrayColumn(JsonColumnPtr elements);
/// Lists of (key, value), for the members of an object whose values suit.
JsonColumnPtr makeMembersColumn(JsonColumnPtr values);
/// Integers that are stored as `type`, and 0 for a missing value.
JsonColumnPtr makeMeasureColumn(PhysicalType type, UInt64 (*measure)(JsonValue));
}  // namespace stoa
