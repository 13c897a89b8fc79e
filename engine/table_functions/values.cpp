// Finds the columns of values(), declared or inferred, and converts each row to them.
#include "engine/table_functions/values.h"
#include <algorithm>
#include "common/types/supertype.h"
#include "common/types/type_parser.h"
#include "engine/context/context.h"
#include "engine/functions/function.h"
#include "engine/system/listed_rows.h"

namespace stoa {
namespace {
using Arguments = std::span<const ExpressionPtr>;

/// The columns that the first argument declares. As in ClickHouse, a string that is no list of columns is a row; but
/// only among other rows that are strings, so that a mistyped list still gets its own error.
std::optional<Schema> declaredSchema(Arguments arguments) {
  if (arguments.size() < 2 || arguments[0]->value.kind() != Value::Kind::String) return std::nullopt;
  try {
    return parseSchema(arguments[0]->value.string());
  } catch (const Error&) {
    if (!arguments[1]->type.isString() && !arguments[1]->value.isNull()) throw;
    return std::nullopt;
  }
}

std::span<const DataType> fieldTypes(const Expression& row) {
  return row.type.id() == TypeId::Tuple ? row.type.children() : std::span(&row.type, 1);
}

Schema inferSchema(Arguments rows) {
  std::vector<std::vector<DataType>> columns(fieldTypes(*rows[0]).size());
  for (const ExpressionPtr& row : rows) {
    const std::span<const DataType> types = fieldTypes(*row);
    if (types.size() != columns.size()) {
      throw Error(ErrorCode::CANNOT_EXTRACT_TABLE_STRUCTURE, "Row {} of values() has {} fields, but the first has {}",
                  toString(*row), types.size(), columns.size());
    }
    for (size_t column = 0; column < types.size(); ++column) columns[column].push_back(types[column]);
  }
  Schema schema;
  for (const auto& types : columns) schema.push_back({"c" + std::to_string(schema.size() + 1), supertype(types)});
  return schema;
}

/// Unlike CAST, refuses to change an integer's value.
Value convertField(const ExpressionPtr& field, const NamedType& column, const FunctionContext& context) {
  if (field->value.isNull() && !column.type.isNullable()) {
    throw Error(ErrorCode::TYPE_MISMATCH, "Column {} of values() is a {}, which cannot be NULL", column.name,
                column.type.name());
  }
  Value converted = evaluateConstant(makeCast(field, column.type, context));
  if (field->type.isNumber() && column.type.isInteger() && converted != field->value) {
    throw Error(ErrorCode::ARGUMENT_OUT_OF_BOUND, "Column {} of values() is a {}, which cannot hold {}", column.name,
                column.type.name(), toString(*field));
  }
  return converted;
}

Value::List convertRow(const ExpressionPtr& row, const Schema& schema, const FunctionContext& context) {
  const bool is_one_field =
      row->type.id() != TypeId::Tuple || (schema.size() == 1 && schema[0].type.id() == TypeId::Tuple);
  const size_t fields = is_one_field ? 1 : row->type.children().size();
  if (fields != schema.size()) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "Row {} of values() has {} fields for {} columns", toString(*row), fields,
                schema.size());
  }
  Value::List converted;
  for (size_t index = 0; index < fields; ++index) {
    const ExpressionPtr field =
        is_one_field ? row : makeConstant(row->value.list()[index], row->type.children()[index]);
    converted.push_back(convertField(field, schema[index], context));
  }
  return converted;
}
}  // namespace

std::shared_ptr<TableReader> openValues(Arguments arguments, const Context& context) {
  if (arguments.empty()) throw Error(ErrorCode::TOO_FEW_ARGUMENTS_FOR_FUNCTION, "Table function values needs a row");
  std::optional<Schema> schema = declaredSchema(arguments);
  if (schema) {
    arguments = arguments.subspan(1);
  } else {
    schema = inferSchema(arguments);
  }
  const FunctionContext functions = context.functionContext();
  const auto rows = std::make_shared<std::vector<Value::List>>();
  for (const ExpressionPtr& row : arguments) rows->push_back(convertRow(row, *schema, functions));
  return makeListedReader("values", *std::move(schema),
                          [rows](const AddRow& add) { std::ranges::for_each(*rows, add); });
}
}  // namespace stoa
