#include "engine/merges/part_content.h"

#include "common/vectors/vector_ops.h"
#include "engine/expressions/evaluator.h"

namespace stoa {
namespace {
PartContent::Summarize summarizerOf(const SkipIndex& index, const ColumnGetter& column) {
  const std::vector<ColumnId> ids = columnsOfAll(index.elements);
  Block inputs;
  for (const ColumnId id : ids) inputs.columns.push_back(column(id));
  inputs.rows = inputs.columns[0].size();
  return [&index, inputs, evaluator = Evaluator(index.elements, ids)](Rows granule) {
    return index.filterOf(evaluator.evaluate(gather(inputs, granule)).columns);
  };
}
}  // namespace

PartContent contentOf(const MergeTreeLayout& layout, const ColumnGetter& column, const ColumnGetter& last_use) {
  PartContent content{.schema_version = layout.schema_version};
  content.column_ids.reserve(layout.stored_columns.size());
  for (const size_t position : layout.stored_columns) content.column_ids.push_back(layout.column_ids[position]);
  content.column = [&layout, last_use](size_t number) { return last_use(layout.stored_columns[number]); };
  for (const SkipIndex& index : layout.skip_indexes) {
    content.summaries.push_back({index.id, [&index, column] { return summarizerOf(index, column); }});
  }
  return content;
}

ColumnBounds boundsOf(const Vector& column, Rows rows) {
  return isNested(column.type()) ? ColumnBounds() : computeBounds(gather(column, rows));
}
}  // namespace stoa
