#include "engine/catalog/partitions.h"

#include <algorithm>
#include "common/text/column_writer.h"
#include "engine/binder/binder.h"
#include "engine/functions/function.h"
#include "storage/merges/merge_selector.h"

namespace stoa {
namespace {
Value convert(const ExpressionPtr& constant, const DataType& type, const FunctionContext& context) {
  if (constant->value.isNull() && type.isNullable()) return {};
  const ExpressionPtr name = makeLiteral(Value(type.plain().name()));
  return evaluateConstant(makeCall(type.isInteger() ? "accurateCast" : "CAST", {constant, name}, context));
}

bool hasReadableIds(const std::vector<ExpressionPtr>& key) {
  return std::ranges::all_of(key, [](const ExpressionPtr& part) {
    return !part->type.isNullable() &&
           ((part->type.isInteger() && part->type.id() != TypeId::Bool) || part->type.id() == TypeId::Date);
  });
}

std::vector<ast::ExprPtr> elementsOfId(const std::string& id, const std::vector<ExpressionPtr>& key) {
  if (!hasReadableIds(key)) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "PARTITION ID is implemented only for keys of integers and dates");
  }
  std::vector<ast::ExprPtr> elements;
  for (size_t start = 0; id != "all" && start < id.size();) {
    const size_t end = std::min(id.find('-', start + 1), id.size());
    elements.push_back(ast::makeLiteral(Value(id.substr(start, end - start))));
    start = end + 1;
  }
  return elements;
}
}  // namespace

Value::List bindPartition(const ast::ExprPtr& written, const MergeTreeLayout& layout, const FunctionContext& context) {
  const std::vector<ExpressionPtr>& key = layout.partition_key;
  const bool is_id = written->isCall("ID") && written->arguments.size() == 1 &&
                     written->arguments[0]->value.kind() == Value::Kind::String;
  const std::vector<ast::ExprPtr> elements =
      is_id ? elementsOfId(written->arguments[0]->value.string(), key) : ast::keyElements(written);
  if (elements.size() != key.size()) {
    throw Error(ErrorCode::INVALID_PARTITION_VALUE,
                "A partition of table {} has {} values, not {}. Write it as the partition column of system.parts does",
                layout.name, key.size(), elements.size());
  }
  Value::List partition;
  for (size_t index = 0; index < key.size(); ++index) {
    partition.push_back(convert(bindConstant(*elements[index], context), key[index]->type, context));
  }
  return partition;
}

std::optional<std::string> partitionId(const MergeTreeLayout& layout, const Value::List& partition) {
  if (!hasReadableIds(layout.partition_key)) return std::nullopt;
  std::string id;
  for (size_t index = 0; index < partition.size(); ++index) {
    const DataType& type = layout.partition_key[index]->type;
    std::string text = formatValue(type, partition[index], TextStyle::Plain);
    if (type.id() == TypeId::Date) std::erase(text, '-');
    id += (index == 0 ? "" : "-") + text;
  }
  return partition.empty() ? "all" : id;
}

std::vector<PartPtr> partsOfPartition(const PartsSnapshot& parts, const Value::List& partition) {
  return partsIn(parts, rangeOfPartition(parts, partition));
}
}  // namespace stoa
