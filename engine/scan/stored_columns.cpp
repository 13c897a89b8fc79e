#include "engine/scan/stored_columns.h"
#include <numeric>
#include "engine/catalog/suitable_parts.h"
#include "engine/expressions/evaluator.h"
#include "engine/functions/function_context.h"

namespace stoa {
namespace {
/// Computes defaults over some rows of a part. They may read other columns that it lacks, each of which is made once.
class Defaults {
 public:
  Defaults(const PartReader& part, const MergeTreeLayout& layout, size_t row_group, const RowSubset& rows)
      : part_(part),
        layout_(layout),
        row_group_(row_group),
        rows_(rows),
        ids_(layout.schema.size()),
        block_{std::vector<Vector>(ids_.size()), rows.size()} {
    std::iota(ids_.begin(), ids_.end(), 0);
  }

  Vector evaluate(const ExpressionPtr& expression) {
    for (const ColumnId input : columnsOf(*expression)) {
      if (block_.columns[input]) continue;
      const std::optional<size_t> position = storedColumn(part_, layout_, input);
      block_.columns[input] = position
                                  ? checked(part_.read(*position, row_group_, rows_), layout_.schema[input].type, part_)
                                  : evaluate(layout_.fallbacks[input]);
    }
    return Evaluator({&expression, 1}, ids_).evaluate(block_).columns[0];
  }

 private:
  const PartReader& part_;
  const MergeTreeLayout& layout_;
  const size_t row_group_;
  const RowSubset& rows_;
  std::vector<ColumnId> ids_;
  Block block_;
};
}  // namespace

std::optional<size_t> storedColumn(const PartReader& part, const MergeTreeLayout& layout, size_t index) {
  const std::optional<size_t> position = part.findColumn(layout.column_ids[index]);
  if (position || layout.fallbacks[index]) return position;
  throw Error(ErrorCode::CORRUPTED_DATA, "Part {} of table {} lacks the column {}", part.id(), layout.name,
              layout.schema[index].name);
}

Vector readColumn(const PartReader& part, const MergeTreeLayout& layout, const ScanColumn& column, size_t row_group,
                  const RowSubset& rows) {
  const bool lengths = column.content == ScanColumn::Content::Lengths;
  if (const std::optional<size_t> position = storedColumn(part, layout, column.index)) {
    if (lengths) return part.readLengths(*position, row_group, rows);
    return checked(part.read(*position, row_group, rows), layout.schema[column.index].type, part);
  }
  const ExpressionPtr& values = layout.fallbacks[column.index];
  return Defaults(part, layout, row_group, rows).evaluate(lengths ? makeCall("length", {values}, {}) : values);
}
}  // namespace stoa
