#include "engine/catalog/partitions.h"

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
}  // namespace

Value::List bindPartition(const ast::ExprPtr& written, const MergeTreeLayout& layout, const FunctionContext& context) {
  const std::vector<ExpressionPtr>& key = layout.partition_key;
  const std::vector<ast::ExprPtr> elements = ast::keyElements(written);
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

std::vector<PartPtr> partsOfPartition(const PartsSnapshot& parts, const Value::List& partition) {
  return partsIn(parts, rangeOfPartition(parts, partition));
}
}  // namespace stoa
