// Turns the columns that an insert gives into all of the table's, with casts and defaults.
#pragma once
#include "engine/catalog/table_definition.h"
#include "engine/functions/function_context.h"
#include "engine/pipeline/pipeline.h"

namespace stoa {
/// What the blocks of an insert hold.
struct GivenColumns {
  /// For each of the first vectors, the column of the table that it is for, and its own type.
  std::vector<size_t> positions;
  std::vector<DataType> types;
  /// Indexes into the above. For each, a further vector marks the rows that take the column's DEFAULT.
  std::vector<size_t> masked;
};

/// A column that is not given gets its default, and so does a NULL where the column cannot hold one.
std::shared_ptr<Transform> makeColumnFiller(const TableDefinition& table, const GivenColumns& given,
                                            const FunctionContext& context);
}  // namespace stoa
