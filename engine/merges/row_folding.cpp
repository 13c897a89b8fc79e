#include "engine/merges/row_folding.h"

#include "common/vectors/sorting.h"
#include "engine/catalog/table_definition.h"
#include "sql/parser.h"

namespace stoa {
namespace {
/// Sets `starts` for each of the `sorted` rows whose value differs from that of the one before.
void markChanges(const Vector& key, Rows sorted, Buffer<UInt8>& starts) {
  if (isInteger(key.type()) && !key.nulls()) {
    return dispatchWidth(widthOf(key.type()), [&]<class T> {
      const T* values = key.data<T>();
      for (size_t at = 1; at < sorted.size(); ++at) starts[at] |= values[sorted[at]] != values[sorted[at - 1]];
    });
  }
  for (size_t at = 1; at < sorted.size(); ++at) {
    if (!starts[at]) starts[at] = compareRows(key, sorted[at], key, sorted[at - 1]) != 0;
  }
}
}  // namespace

KeyGroups::KeyGroups(std::span<const Vector> keys, Selection sorted) : sorted_(std::move(sorted)) {
  Buffer<UInt8> starts(sorted_.size(), 0);
  for (auto key = keys.rbegin(); key != keys.rend(); ++key) markChanges(*key, sorted_, starts);
  for (UInt32 at = 0; at < sorted_.size(); ++at) {
    if (at == 0 || starts[at]) starts_.append(at);
  }
  starts_.append(static_cast<UInt32>(sorted_.size()));
}

Selection sortByKeys(std::span<const Vector> keys, size_t rows) {
  std::vector<SortColumn> columns;
  for (const Vector& key : keys) columns.push_back({key});
  return sortRows(columns, rows);
}

size_t columnOfArgument(const TableDefinition& definition, std::string_view argument) {
  const ast::ExprPtr name = parseExpression(argument);
  if (!name->isBareName()) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The {} engine takes names of columns, not {}", definition.engine, argument);
  }
  const size_t position = definition.requireColumn(name->name, ErrorCode::NO_SUCH_COLUMN_IN_TABLE);
  if (definition.columns[position].isStored()) return position;
  throw Error(ErrorCode::NO_SUCH_COLUMN_IN_TABLE, "The {} engine cannot use column {}, which is not stored",
              definition.engine, argument);
}
}  // namespace stoa
