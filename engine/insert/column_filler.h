// Turns the columns that an insert gives into all of the table's, with casts and defaults.
#pragma once
#include "engine/catalog/table_definition.h"
#include "engine/functions/function_context.h"
#include "engine/pipeline/pipeline.h"

namespace stoa {
/// What the blocks of an insert hold.
struct GivenColumns {
  static constexpr size_t kUnused = SIZE_MAX;
  /// For each of the first vectors, the column of the table that it is for or kUnused, and its own type.
  std::vector<size_t> positions;
  std::vector<DataType> types;
  /// Indexes into the above. For each, a further vector marks the rows that take the column's DEFAULT.
  std::vector<size_t> masked;
  /// What a NULL becomes where the column cannot hold one: its default, or else an error.
  bool null_as_default = true;

  /// As a materialized view's columns are matched. Those that the table does not take are unused.
  static GivenColumns byName(const Schema& header, const TableDefinition& table);
};

/// A column that is not given gets its default. An ALIAS is not computed: it gets its type's.
std::shared_ptr<Transform> makeColumnFiller(const TableDefinition& table, const GivenColumns& given,
                                            const FunctionContext& context);
}  // namespace stoa
