// Small tables whose rows are listed one at a time: system tables, values(), the answer to DESCRIBE.
#pragma once
#include <functional>
#include "engine/catalog/table_reader.h"

namespace stoa {
struct PreparedStatement;

/// Takes one row: a value for each column.
using AddRow = std::function<void(const Value::List&)>;
using ListRows = std::function<void(const AddRow&)>;

/// A table whose every scan calls `list` when it starts, and keeps the columns that were asked for.
std::shared_ptr<TableReader> makeListedReader(std::string name, Schema schema, ListRows list);

/// A statement whose result is these rows.
PreparedStatement answerWith(Schema schema, std::vector<Value::List> rows);
}  // namespace stoa
