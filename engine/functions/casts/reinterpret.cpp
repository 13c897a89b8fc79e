// reinterpret and its kin: the same bytes, lowest first, as another type.
#include <algorithm>
#include "common/types/type_parser.h"
#include "common/vectors/string_builder.h"
#include "engine/functions/casts/conversion.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"

namespace stoa {
namespace {
/// Of a row of a flat vector. An IPv6 address is in network order, for which `scratch` is used.
std::string_view bytesAt(const DataType& type, const Vector& column, size_t row, std::string& scratch) {
  if (column.type() == PhysicalType::String) return column.data<std::string_view>()[row];
  const size_t width = widthOf(column.type());
  const std::string_view bytes(column.data<char>() + row * width, width);
  return type.id() == TypeId::IPv6 ? scratch.assign(bytes.rbegin(), bytes.rend()) : bytes;
}

Vector asStrings(const DataType& from, const DataType& to, const Vector& column) {
  StringBuilder strings(column.size());
  std::string scratch;
  for (size_t row = 0; row < column.size(); ++row) {
    const std::string_view bytes = bytesAt(from, column, row, scratch);
    strings.append(to.isString() && !from.isString() ? withoutPadding(bytes) : bytes);
  }
  return std::move(strings).finish();
}

Vector asNumbers(const DataType& from, const DataType& to, const Vector& column) {
  return dispatchAnyWidth(widthOf(to.physical()), [&]<class T> {
    Buffer<T> values(column.size(), 0);
    std::string scratch;
    for (size_t row = 0; row < column.size(); ++row) {
      char* bytes = reinterpret_cast<char*>(&values[row]);
      bytesAt(from, column, row, scratch).copy(bytes, sizeof(T));
      if (to.id() == TypeId::IPv6) std::reverse(bytes, bytes + sizeof(T));
      if (to.id() == TypeId::Bool) values[row] = values[row] != 0;
    }
    return Vector::flat(std::move(values)).reinterpret(to.physical());
  });
}

size_t fixedBytesOf(const DataType& type) {
  return type.isStringOrFixedString() ? type.length() : widthOf(type.physical());
}

BoundFunction reinterpretAs(const Call& call, const DataType& to) {
  const DataType from = call.type(0);
  if (from.isNested() || to.isNested()) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "Function {} is not supported for an Array, Tuple or Map", call.name());
  }
  call.expectTypes(!to.isEnum() && to == to.plain() && to.id() != TypeId::Nothing,
                   "a value and a plain type other than Enum");
  call.expectTypes(to.id() != TypeId::FixedString || to.length() == fixedBytesOf(from),
                   "a value as wide as the FixedString");
  return {to, [from, to](Vectors in, size_t /*rows*/) {
            return to.isStringOrFixedString() ? asStrings(from, to, in[0]) : asNumbers(from, to, in[0]);
          }};
}
}  // namespace

void registerReinterpret(FunctionRegistry& registry) {
  registry.add("reinterpret", "The value's bytes as the named type, cut or padded with zeros.", [](Call& call) {
    call.expectCount(2);
    return reinterpretAs(call, parseDataType(call.constantString(1)));
  });
  for (const DataType type : {TypeId::UInt8, TypeId::UInt16, TypeId::UInt32, TypeId::UInt64, TypeId::Int8,
                              TypeId::Int16, TypeId::Int32, TypeId::Int64, TypeId::Float32, TypeId::Float64,
                              TypeId::Date, TypeId::DateTime, TypeId::UUID, TypeId::String}) {
    registry.add("reinterpretAs" + type.name(), fmt::format("The value's bytes as {}.", type.name()),
                 [type](Call& call) {
                   call.expectCount(1);
                   return reinterpretAs(call, type);
                 });
  }
  registry.add("reinterpretAsFixedString", "The value's bytes as a FixedString of their number.", [](Call& call) {
    call.expectCount(1);
    call.expectTypes(fixedBytesOf(call.type(0)) > 0, "a value of a fixed width");
    return reinterpretAs(call, DataType::fixedString(static_cast<Int64>(fixedBytesOf(call.type(0)))));
  });
}
}  // namespace stoa
