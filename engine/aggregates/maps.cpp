// sumMap and its kin: an array of keys and arrays of values, aggregated key by key.
#include <algorithm>
#include <string>
#include "common/types/value.h"
#include "common/vectors/vector_ops.h"
#include "engine/aggregates/adapters.h"
#include "engine/aggregates/combinators.h"
#include "engine/aggregates/keyed_states.h"
#include "engine/aggregates/value_bytes.h"
#include "engine/functions/nested/lists.h"

namespace stoa {
namespace {
struct MapFunction {
  std::string_view of_values;
  bool filters_keys = false;

  bool sums() const { return of_values.starts_with("sum"); }
};

/// The keys that the parameter lists, as sorted value bytes.
std::vector<std::string> wantedKeys(const AggregateCall& call, const DataType& key) {
  if (call.parameters[0].kind() != Value::Kind::List) {
    throw Error(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "The parameter of {} must be an array of keys", call.name);
  }
  std::vector<std::string> keys;
  for (const Value& given : call.parameters[0].list()) {
    const Vector converted = parameterAs(given, key, call);
    if (given.isNumber() && key.isInteger() && converted.valueAt(0) != given) continue;
    appendValueBytes(converted, 0, keys.emplace_back());
  }
  std::ranges::sort(keys);
  return keys;
}

/// Marks the rows that hold anything but zero.
void markNonZero(const Vector& numbers, Buffer<UInt8>& marks) {
  dispatchFixedWidth(numbers.type(), [&]<class T> {
    for (size_t row = 0; row < marks.size(); ++row) marks[row] |= numbers.data<T>()[row] != 0;
  });
}

/// Turns lists of (key, tuple of results) into a tuple of lists.
struct Unzip {
  DataType key;
  bool drops_zeros;
  std::optional<std::vector<std::string>> wanted;

  Vector operator()(const Vector& maps) const {
    Buffer<UInt8> shown(keysOf(maps).size(), drops_zeros ? 0 : 1);
    std::vector<Vector> columns{fromValueBytes(keysOf(maps), key)};
    for (const Vector& results : resultsOf(maps).children()) {
      if (drops_zeros) markNonZero(results, shown);
      columns.push_back(results.withNulls({}));
    }
    for (size_t entry = 0; wanted && entry < shown.size(); ++entry) {
      shown[entry] &= std::binary_search(wanted->begin(), wanted->end(), keysOf(maps).data<std::string_view>()[entry]);
    }
    for (Vector& column : columns) {
      column = chooseElements(column, maps.size(), [&](size_t row, Selection& chosen) {
        const ListRef map = maps.data<ListRef>()[row];
        for (UInt32 entry = map.offset; entry < map.offset + map.size; ++entry) {
          if (shown[entry]) chosen.append(entry);
        }
      });
    }
    return Vector::structure(std::move(columns), maps.size());
  }
};

TypedAggregate bindArrays(const AggregateCall& call, MapFunction function) {
  call.requireArguments(2, AggregateDefinition::kAny);
  std::vector<DataType> arrays;
  std::vector<TypedAggregate> values;
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    call.require(call.arguments[index].id() == TypeId::Array, index, "arrays");
    const DataType element = call.arguments[index].children()[0].withLowCardinality(false);
    if (index == 0) {
      arrays.push_back(DataType::array(element));
      continue;
    }
    const bool keeps_type = function.sums() && element.isDecimal();
    const TypedAggregate typed = bindPlain(keeps_type ? "sumWithOverflow" : function.of_values, {element});
    values.push_back({pickArguments(typed.function, {index - 1}), typed.result});
    arrays.push_back(
        DataType::array(typed.result.withNullable(typed.result.id() == TypeId::Nothing && element.isNullable())));
  }
  Unzip unzip{arrays[0].children()[0], function.sums()};
  if (function.filters_keys) unzip.wanted = wantedKeys(call, unzip.key);
  AggregatePtr maps = convertResult(byKeyBytes(sideBySide(values).function), std::move(unzip));
  return {overElements(std::move(maps), ErrorCode::BAD_ARGUMENTS), DataType::tuple(std::move(arrays))};
}

TypedAggregate bindMapFunction(AggregateCall call, MapFunction function) {
  const DataType first = call.arguments[0];
  if (first.id() == TypeId::Map && !function.filters_keys) {
    return combineMap(call, [&](const AggregateCall& inner) { return bindPlain(function.of_values, inner.arguments); });
  }
  if (first.id() != TypeId::Tuple || call.arguments.size() > 1) return bindArrays(call, function);
  call.arguments.assign(first.children().begin(), first.children().end());
  const TypedAggregate typed = bindArrays(call, function);
  return {unpackArgument(typed.function), typed.result};
}
}  // namespace

void registerMapAggregates(AggregateRegistry& registry) {
  const auto add = [&](const char* name, const char* help, MapFunction function) {
    registry.add({.name = name,
                  .help = help,
                  .bind = [function](const AggregateCall& call) { return bindMapFunction(call, function); },
                  .max_arguments = AggregateDefinition::kAny,
                  .min_parameters = function.filters_keys,
                  .max_parameters = function.filters_keys});
  };
  add("sumMap", "sumMap(keys, values...): the sorted keys and each one's sums, but for those of zero. Or takes a Map.",
      {"sum"});
  add("minMap", "minMap(keys, values...): the sorted keys and each one's least values. Or takes a Map.", {"min"});
  add("maxMap", "maxMap(keys, values...): the sorted keys and each one's greatest values. Or takes a Map.", {"max"});
  add("sumMapWithOverflow", "sumMap that adds in the values' own types.", {"sumWithOverflow"});
  add("sumMapFiltered", "sumMapFiltered(wanted)(keys, values...): sumMap of just the wanted keys.", {"sum", true});
  add("sumMapFilteredWithOverflow", "sumMapFiltered that adds in the values' own types.", {"sumWithOverflow", true});
  for (const std::string name : {"sumMap", "minMap", "maxMap"}) registry.addAlias(name + "pedArrays", name);
}
}  // namespace stoa
