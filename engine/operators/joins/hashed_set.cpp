#include "engine/operators/joins/hashed_set.h"
#include <atomic>
#include <numeric>
#include "engine/functions/function.h"
#include "engine/operators/joins/key_matcher.h"
#include "engine/operators/transforms.h"
#include "engine/pipeline/block_source.h"

namespace stoa {
namespace {
JoinColumns allColumns(size_t count, bool nulls_match) {
  JoinColumns columns{std::vector<size_t>(count)};
  std::iota(columns.keys.begin(), columns.keys.end(), 0);
  if (!nulls_match) columns.never_null = columns.keys;
  return columns;
}

UInt64 nextId() {
  static std::atomic<UInt64> last = 0;
  return ++last;
}

ExpressionPtr asKey(const ExpressionPtr& value, const DataType& type, const FunctionContext& functions) {
  if (value->type.plain() == type.plain()) return value;
  return makeCast(value, type.withNullable(value->type.isNullable()), functions);
}
}  // namespace

HashedSet::HashedSet(std::vector<DataType> key_types, bool nulls_match)
    : key_types_(std::move(key_types)),
      columns_(allColumns(key_types_.size(), nulls_match)),
      id_(nextId()),
      rows_(std::make_shared<RightSide>(JoinTable::Options{key_types_, columns_}, nullptr)) {}

std::vector<Pipeline> HashedSet::fill(std::vector<Block> rows, const Schema& header, size_t max_threads,
                                      const FunctionContext& functions) {
  std::vector<ColumnId> layout;
  std::vector<ExpressionPtr> keys;
  for (const NamedType& column : header) {
    layout.push_back(static_cast<ColumnId>(keys.size()));
    keys.push_back(asKey(makeColumn(layout.back(), column.name, column.type), key_types_[keys.size()], functions));
  }
  return {{.source = makeBlockSource("SubqueryAnswer", [rows = std::move(rows)]() mutable { return std::move(rows); }),
           .transforms = {makeProject({keys, layout})},
           .sink = makeRightSideSink(rows_),
           .max_lanes = max_threads},
          makeTaskPipeline("IndexSet", max_threads, [table = rows_->table] { return table->indexTasks(); })};
}

Vector HashedSet::contains(const Block& keys) const {
  Buffer<UInt8> found(keys.rows, 0);
  KeyMatcher matcher(*rows_->table, keys, columns_);
  while (matcher.finishedRows() < keys.rows) {
    const RowPairs pairs = matcher.next(1);
    for (const UInt32 row : pairs.left) found[row] = 1;
  }
  return Vector::flat(std::move(found));
}

ExpressionPtr makeSetTest(std::shared_ptr<const HashedSet> set, std::vector<ExpressionPtr> values,
                          const FunctionContext& functions) {
  for (size_t i = 0; i < values.size(); ++i) values[i] = asKey(values[i], set->keyTypes()[i], functions);
  const bool sees_nulls = values.size() > 1 || set->nullsMatch();
  const DataType result = DataType(TypeId::UInt8)
                              .withNullable(!sees_nulls && values[0]->type.isNullable())
                              .withLowCardinality(!sees_nulls && values[0]->type.isLowCardinality());
  values.push_back(makeLiteral(Value(set->id())));
  const auto kernel = [set = std::move(set)](Vectors arguments, size_t rows) {
    return set->contains({{arguments.begin(), arguments.end() - 1}, rows});
  };
  const BoundFunction function{.result = result, .kernel = kernel, .sees_nulls = sees_nulls};
  const Expression call{.kind = Expression::Kind::Call,
                        .type = result,
                        .name = "inSet",
                        .function = std::make_shared<BoundFunction>(function)};
  return withArguments(call, std::move(values));
}
}  // namespace stoa
