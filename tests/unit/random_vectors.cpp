#include "tests/unit/random_vectors.h"
#include <algorithm>
#include <cmath>
#include <numeric>
#include "common/vectors/vector_ops.h"

namespace stoa::test {
namespace {
Value valueFrom(const DataType& type, UInt64 seed) {
  if (type.isNullable() && seed % 5 == 3) return {};
  if (type.isString()) {
    const std::string prefixes[] = {"", std::string(1, '\0'), std::string(60, 'p'), std::string(50, '\xFF')};
    return Value(prefixes[seed / 7 % 4] + (seed % 11 == 0 ? "" : std::to_string(seed)));
  }
  if (type.isFloat()) return Value(seed % 13 == 5 ? NAN : static_cast<Float32>(static_cast<Int16>(seed)) / 4);
  if (!type.isNested()) return dispatchInteger(type.physical(), [&]<class T> { return Value(static_cast<T>(seed)); });
  Value::List items;
  const bool is_tuple = type.id() == TypeId::Tuple;
  for (size_t i = 0; i < (is_tuple ? type.children().size() : seed % 4); ++i) {
    items.push_back(valueFrom(type.children()[is_tuple ? i : 0], seed / 4 + i));
  }
  return Value(std::move(items));
}
}  // namespace

std::vector<DataType> sampleTypes() {
  const DataType maybe_text = DataType(TypeId::String).withNullable();
  return {TypeId::UInt8,
          TypeId::Int16,
          TypeId::Int32,
          TypeId::UInt64,
          TypeId::Int64,
          TypeId::Float64,
          TypeId::String,
          maybe_text,
          DataType(TypeId::Int32).withNullable(),
          DataType(TypeId::Float32).withNullable(),
          DataType::array(maybe_text),
          DataType::map(TypeId::String, DataType::array(TypeId::Int8))};
}

Value::List randomValues(const DataType& type, size_t rows, Random& random) {
  const UInt64 shape = random() % 7;
  const UInt64 base = random() % 2 ? random() : -UInt64{40};
  const UInt64 mask = ~UInt64{0} >> (random() % 64);
  UInt64 seed = base;
  Value::List values;
  for (size_t row = 0; row < rows; ++row) {
    const UInt64 fresh = base + (random() & mask);
    const UInt64 seeds[] = {base,
                            base + random() % 9 * 0x1234567891,
                            random() % 4 ? seed : fresh,
                            random() % 300 ? seed : fresh,
                            random() % 50 ? base : fresh,
                            seed + random() % 3,
                            fresh};
    seed = seeds[shape];
    values.push_back(valueFrom(type, seed));
  }
  return values;
}

Vector randomEncoding(const DataType& type, const Value::List& values, Random& random) {
  Vector flat = Vector::fromValues(type, values);
  if (random() % 2) return flat;
  Selection order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);
  Selection codes(values.size());
  for (UInt32 entry = 0; entry < order.size(); ++entry) codes[order[entry]] = entry;
  return Vector::dictionary(Vector::flat(std::move(codes)), gather(flat, order));
}

Value::List valuesOf(const Vector& vector) {
  Value::List values;
  for (size_t row = 0; row < vector.size(); ++row) values.push_back(vector.valueAt(row));
  return values;
}
}  // namespace stoa::test
