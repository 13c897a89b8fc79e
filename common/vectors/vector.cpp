#include "common/vectors/vector.h"
#include "common/types/data_type.h"
#include "common/types/value.h"
#include "common/vectors/string_builder.h"
#include "common/vectors/vector_ops.h"

namespace stoa {
namespace {
Vector stringsFrom(std::span<const Value> values) {
  StringBuilder strings(values.size());
  for (const Value& value : values) strings.append(value.isNull() ? std::string_view() : value.string());
  return std::move(strings).finish();
}

Vector listsFrom(const DataType& element, std::span<const Value> values) {
  Buffer<ListRef> lists(values.size());
  Value::List elements;
  for (size_t row = 0; row < values.size(); ++row) {
    const size_t offset = elements.size();
    if (!values[row].isNull()) elements.insert(elements.end(), values[row].list().begin(), values[row].list().end());
    lists[row] = {static_cast<UInt32>(offset), static_cast<UInt32>(elements.size() - offset)};
  }
  return Vector::list(std::move(lists), Vector::fromValues(element, elements));
}

Vector structsFrom(std::span<const DataType> types, std::span<const Value> values) {
  std::vector<Vector> fields;
  for (const DataType& type : types) {
    Value::List field;
    for (const Value& value : values) field.push_back(value.isNull() ? Value() : value.list().at(fields.size()));
    fields.push_back(Vector::fromValues(type, field));
  }
  return Vector::structure(std::move(fields), values.size());
}

Vector withoutNullsFrom(const DataType& type, std::span<const Value> values) {
  if (type.physical() == PhysicalType::String) return stringsFrom(values);
  if (type.physical() == PhysicalType::List) return listsFrom(type.children()[0], values);
  if (type.physical() == PhysicalType::Struct) return structsFrom(type.children(), values);
  return dispatchFixedWidth(type.physical(), [&]<class T> {
    Buffer<T> numbers(values.size());
    for (size_t row = 0; row < values.size(); ++row) numbers[row] = values[row].isNull() ? T{} : values[row].as<T>();
    return Vector::flat(std::move(numbers));
  });
}
}  // namespace

Vector::Vector(Body body) : body_(std::make_shared<const Body>(std::move(body))) {}

Vector::Body Vector::flatBody(PhysicalType type, size_t rows, Allocation values) {
  const void* data = values.data();
  return {.type = type, .rows = rows, .data = data, .data_owner = std::make_shared<Allocation>(std::move(values))};
}

Vector Vector::flat(PhysicalType type, size_t rows, Allocation values) {
  return Vector(flatBody(type, rows, std::move(values)));
}

Vector Vector::strings(Buffer<std::string_view> views, StringOwner bytes) {
  const size_t rows = views.size();
  Body body = flatBody(PhysicalType::String, rows, std::move(views).release());
  body.strings = std::move(bytes);
  return Vector(std::move(body));
}

Vector Vector::list(Buffer<ListRef> lists, const Vector& elements) {
  if (elements.size() > UINT32_MAX) {
    throw Error(ErrorCode::TOO_LARGE_ARRAY_SIZE, "The arrays of one block hold {} elements", elements.size());
  }
  const size_t rows = lists.size();
  Body body = flatBody(PhysicalType::List, rows, std::move(lists).release());
  body.children = {flatten(elements)};
  return Vector(std::move(body));
}

Vector Vector::structure(std::vector<Vector> fields, size_t rows) {
  for (Vector& field : fields) field = flatten(field);
  return Vector({.type = PhysicalType::Struct, .rows = rows, .children = std::move(fields)});
}

Vector Vector::constant(const Vector& value, size_t rows) {
  const Vector one = value.base().slice(value.baseRow(0), 1);
  return Vector({.type = value.type(), .encoding = Encoding::Constant, .rows = rows, .children = {one}});
}

Vector Vector::constant(const DataType& type, const Value& value, size_t rows) {
  return constant(fromValues(type, {&value, 1}), rows);
}

Vector Vector::dictionary(Vector codes, const Vector& values, bool all_used) {
  const size_t rows = codes.size();
  if (values.isConstant()) return constant(values, rows);
  return Vector({.type = values.type(),
                 .encoding = Encoding::Dictionary,
                 .all_used = all_used,
                 .rows = rows,
                 .children = {flatten(values), std::move(codes)}});
}

Vector Vector::fromValues(const DataType& type, std::span<const Value> values) {
  Vector vector = withoutNullsFrom(type, values);
  bool any_null = false;
  for (const Value& value : values) any_null |= value.isNull();
  if (!any_null || !type.isNullable()) return vector;
  Buffer<UInt8> nulls(values.size());
  for (size_t row = 0; row < values.size(); ++row) nulls[row] = values[row].isNull();
  return vector.withNulls(flat(std::move(nulls)));
}

Vector Vector::nullMap() const {
  if (!nulls()) return {};
  return Vector({.type = PhysicalType::UInt8, .rows = size(), .data = nulls(), .data_owner = body_->nulls_owner});
}

Vector Vector::withNulls(const Vector& null_map) const {
  STOA_CHECK(isFlat() && (!null_map || (null_map.isFlat() && null_map.size() == size())));
  if (!null_map && !nulls()) return *this;
  Body body = *body_;
  body.nulls = null_map ? null_map.data<UInt8>() : nullptr;
  body.nulls_owner = null_map ? null_map.body_->data_owner : nullptr;
  return Vector(std::move(body));
}

Vector Vector::reinterpret(PhysicalType type) const {
  if (type == this->type()) return *this;
  STOA_CHECK(isFixedWidth(type) && widthOf(type) == widthOf(this->type()));
  Body body = *body_;
  body.type = type;
  if (!isFlat()) body.children[0] = values().reinterpret(type);
  return Vector(std::move(body));
}

Value Vector::valueAt(size_t row) const {
  if (!isFlat()) return values().valueAt(baseRow(row));
  if (isNull(row)) return {};
  if (!isNested(type())) return dispatchScalar(type(), [&]<class T> { return Value(data<T>()[row]); });
  Value::List items;
  if (type() == PhysicalType::Struct) {
    for (const Vector& field : children()) items.push_back(field.valueAt(row));
  } else {
    const ListRef list = data<ListRef>()[row];
    for (size_t i = 0; i < list.size; ++i) items.push_back(children()[0].valueAt(list.offset + i));
  }
  return Value(std::move(items));
}

Vector Vector::slice(size_t offset, size_t rows) const {
  STOA_CHECK(offset + rows <= size());
  if (rows == size()) return *this;
  Body body = *body_;
  body.rows = rows;
  body.all_used = false;
  if (body.data) body.data = static_cast<const char*>(body.data) + offset * widthOf(type());
  if (body.nulls) body.nulls += offset;
  if (isDictionary()) body.children[1] = codeVector().slice(offset, rows);
  if (isFlat() && type() == PhysicalType::Struct) {
    for (Vector& field : body.children) field = field.slice(offset, rows);
  }
  return Vector(std::move(body));
}
}  // namespace stoa
