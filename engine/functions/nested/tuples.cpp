// Making tuples and taking them apart.
#include "engine/functions/nested/tuples.h"
#include <algorithm>
#include "common/suggest.h"
#include "common/vectors/vector_ops.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/nested/lists.h"

namespace stoa {
namespace {
BoundFunction bindTuple(Call& call) {
  return {DataType::tuple(call.types()), [](Vectors arguments, size_t rows) {
            std::vector<Vector> fields(arguments.size());
            std::ranges::transform(arguments, fields.begin(), flatten);
            return Vector::structure(std::move(fields), rows);
          }};
}

/// The position of the field that the second argument names or numbers. Out of range if there is none.
size_t findField(const Call& call, const DataType& tuple) {
  if (call.type(1).isString()) {
    const std::vector<std::string> names = namesOfFields(tuple);
    return std::ranges::find(names, call.constantString(1)) - names.begin();
  }
  const Int64 number = call.constantInteger(1);
  return number < 0 ? tuple.children().size() + number : number - 1;
}

[[noreturn]] void rejectField(const Call& call, const DataType& tuple) {
  if (!call.type(1).isString()) {
    throw Error(ErrorCode::ARGUMENT_OUT_OF_BOUND, "{} has no element number {}", tuple.name(), call.constantInteger(1));
  }
  throw Error(ErrorCode::BAD_ARGUMENTS, "{} has no element named '{}'{}", tuple.name(), call.constantString(1),
              suggestNearest(call.constantString(1), tuple.fieldNames()));
}

/// Of a flat vector of tuples, or of arrays of them.
Vector fieldOf(const Vector& tuples, size_t field) {
  if (tuples.type() == PhysicalType::Struct) return tuples.children()[field];
  return withElements(tuples, fieldOf(elementsOf(tuples), field));
}

Binding bindTupleElement(Call& call) {
  call.expectCount(2, 3);
  DataType tuple = call.type(0);
  size_t array_levels = 0;
  for (; tuple.id() == TypeId::Array; ++array_levels) tuple = DataType(tuple.children()[0]);
  call.expectTypes(tuple.id() == TypeId::Tuple,
                   "a Tuple or an Array of them, a field's number or name, and optionally a default");
  const size_t field = findField(call, tuple);
  if (field >= tuple.children().size()) {
    if (call.size() == 3) return call[2];
    rejectField(call, tuple);
  }
  DataType result = tuple.children()[field];
  if (call[0]->isCall("tuple")) return call[0]->arguments[field];
  if (call.isConstant(0) && array_levels == 0) return makeConstant(call.constant(0).list()[field], result);
  for (; array_levels > 0; --array_levels) result = DataType::array(result);
  return BoundFunction{result,
                       [field](Vectors arguments, size_t /*rows*/) { return fieldOf(flatten(arguments[0]), field); }};
}

ExpressionPtr bindTupleConcat(Call& call) {
  call.expectCount(1, Call::kAnyNumber);
  std::vector<ExpressionPtr> fields;
  for (const ExpressionPtr& tuple : call.arguments())
    std::ranges::copy(fieldsOf(call, tuple), std::back_inserter(fields));
  return call.make("tuple", std::move(fields));
}

ExpressionPtr bindTupleNames(Call& call) {
  call.expectCount(1);
  call.expectTypes(call.type(0).id() == TypeId::Tuple, "a Tuple");
  Value::List names;
  for (const std::string& name : namesOfFields(call.type(0))) names.emplace_back(name);
  return makeConstant(Value(std::move(names)), DataType::array(TypeId::String));
}

ExpressionPtr bindNameValuePairs(Call& call) {
  const ExpressionPtr names = bindTupleNames(call);
  return call.make("arrayZip", {names, call.make("array", fieldsOf(call, call[0]))});
}
}  // namespace

std::vector<ExpressionPtr> fieldsOf(const Call& call, const ExpressionPtr& tuple) {
  call.expectTypes(tuple->type.id() == TypeId::Tuple, "tuples");
  std::vector<ExpressionPtr> fields;
  for (size_t number = 1; number <= tuple->type.children().size(); ++number) {
    fields.push_back(call.make("tupleElement", {tuple, makeLiteral(Value(number))}));
  }
  return fields;
}

ExpressionPtr sumOfFields(const Call& call, const ExpressionPtr& tuple) {
  ExpressionPtr sum;
  for (const ExpressionPtr& field : fieldsOf(call, tuple)) sum = sum ? call.make("plus", {sum, field}) : field;
  return sum ? sum : makeLiteral(Value(0));
}

std::vector<std::string> namesOfFields(const DataType& tuple) {
  std::vector<std::string> names(tuple.fieldNames().begin(), tuple.fieldNames().end());
  while (names.size() < tuple.children().size()) names.push_back(std::to_string(names.size() + 1));
  return names;
}

void registerTuples(FunctionRegistry& registry) {
  registry.add("tuple", "A tuple of the arguments: (a, b).", bindTuple).seesNulls();
  registry.add("tupleElement", "A tuple's field, by name or by number from 1: t.1.", bindTupleElement).seesNulls();
  registry.add("tupleConcat", "One tuple with the fields of all the arguments.", bindTupleConcat);
  registry.add("untuple", "Among result columns or arguments, one for each of a tuple's fields.", [](Call&) -> Binding {
    throw Error(ErrorCode::UNSUPPORTED_METHOD, "untuple may stand only among result columns or a function's arguments");
  });
  registry.add("tupleNames", "An array of the names of a tuple's fields, or of their numbers.", bindTupleNames);
  registry.add("tupleToNameValuePairs", "An array of (name, value) for a tuple's fields.", bindNameValuePairs);
}
}  // namespace stoa
