#include "engine/catalog/suitable_parts.h"
#include <algorithm>
#include "engine/catalog/merge_tree_table.h"
#include "engine/catalog/table_engines.h"

namespace stoa {
namespace {
[[noreturn]] void failPart(UInt64 id, std::string_view problem) {
  throw Error(ErrorCode::CORRUPTED_DATA, "Part {} is damaged, or belongs to another table: {}", id, problem);
}

bool suits(const DataType& type, const Vector& vector) {
  if (isFixedWidth(vector.type())) {
    return isFixedWidth(type.physical()) && widthOf(vector.type()) == widthOf(type.physical());
  }
  if (vector.type() != type.physical()) return false;
  return !type.isNested() || std::ranges::equal(type.children(), vector.base().children(), suits);
}

bool isValueOf(const DataType& type, const Value& value) {
  if (value.isNull()) return true;
  if (value.isNumber()) return isFixedWidth(type.physical()) && type.isFloat() == (value.kind() == Value::Kind::Float);
  return value.kind() == Value::Kind::String ? type.physical() == PhysicalType::String : type.isNested();
}
}  // namespace

bool areBoundsOf(const DataType& type, const ColumnBounds& bounds) {
  return isValueOf(type, bounds.min) && isValueOf(type, bounds.max);
}

void requireSuitableParts(const TablePtr& table) {
  if (!engineOf(table->definition()).hasParts()) return;
  const MergeTreeLayout& layout = MergeTreeTable::from(table)->layout();
  const auto is_key = [](const ExpressionPtr& key, const Value& value) {
    return value.isNull() ? key->type.isNullable() : isValueOf(key->type, value);
  };
  table->parts().forEach([&](const PartPtr& part) {
    if (!std::ranges::equal(layout.partition_key, part->partition, is_key) ||
        part->source_bounds.size() != layout.partition_sources.size()) {
      failPart(part->id, "it does not suit the partition key");
    }
  });
}

PartReader openPart(const PartEntry& entry, const MergeTreeView& view) {
  PartReader part(entry.file, *view.pool);
  if (const RowGroup& last = part.rowGroups().back(); last.first_row + last.rows != entry.rows) {
    failPart(entry.id, fmt::format("it has {} rows, not {}", last.first_row + last.rows, entry.rows));
  }
  const std::vector<ExpressionPtr>& keys = view.layout->sorting_key;
  for (size_t key = 0; key < std::min(keys.size(), part.primaryIndex().size()); ++key) {
    if (!suits(keys[key]->type, part.primaryIndex()[key])) failPart(entry.id, "it has another sorting key");
  }
  return part;
}

Vector checked(Vector values, const DataType& type, const PartReader& part) {
  if (!suits(type, values)) failPart(part.id(), fmt::format("a column that should be {} is not", type.name()));
  return values;
}

std::optional<ColumnBounds> checked(std::optional<ColumnBounds> bounds, const DataType& type, const PartReader& part) {
  if (bounds && !areBoundsOf(type, *bounds)) {
    failPart(part.id(), fmt::format("the min and max of a column are not of its type, {}", type.name()));
  }
  return bounds;
}
}  // namespace stoa
