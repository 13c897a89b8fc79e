#include "engine/scan/stored_columns.h"

namespace stoa {
size_t storedColumn(const PartReader& part, const MergeTreeLayout& layout, size_t index) {
  if (const auto position = part.findColumn(layout.column_ids[index])) return *position;
  throw Error(ErrorCode::CORRUPTED_DATA, "Part {} of table {} lacks the column {}", part.id(), layout.name,
              layout.schema[index].name);
}

Vector readStored(const PartReader& part, size_t position, ScanColumn::Content content, size_t row_group,
                  const RowSubset& rows) {
  return content == ScanColumn::Content::Lengths ? part.readLengths(position, row_group, rows)
                                                 : part.read(position, row_group, rows);
}
}  // namespace stoa
