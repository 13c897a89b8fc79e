// The parts of a value that a name after a dot stands for.
#include "engine/functions/nested/subcolumns.h"

namespace stoa {
namespace {
bool holdsTuples(const DataType& type) {
  return type.id() == TypeId::Array ? holdsTuples(type.children()[0]) : type.id() == TypeId::Tuple;
}
}  // namespace

ExpressionPtr makeSubcolumn(const ExpressionPtr& value, std::string_view name, const FunctionContext& context) {
  const DataType& type = value->type;
  const bool is_size = type.isString() ? name == "size" : type.physical() == PhysicalType::List && name == "size0";
  if (is_size) return makeCall("length", {value}, context);
  if (type.isNullable() && name == "null") return makeCall("isNull", {value}, context);
  if (type.id() == TypeId::Map && name == "keys") return makeCall("mapKeys", {value}, context);
  if (type.id() == TypeId::Map && name == "values") return makeCall("mapValues", {value}, context);
  return holdsTuples(type) ? makeCall("tupleElement", {value, makeLiteral(Value(name))}, context) : nullptr;
}
}  // namespace stoa
