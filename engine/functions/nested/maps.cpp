// Maps. A map lies in memory as an array of (key, value), so most of this is said with the functions of arrays.
#include <algorithm>
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/lambdas/array_map.h"
#include "engine/functions/nested/lists.h"
#include "engine/functions/nested/tuples.h"

namespace stoa {
namespace {
enum Side : UInt8 { kKeys, kValues };

std::span<const DataType> entryTypes(const Call& call, size_t index, std::string_view takes = "a Map") {
  call.expectTypes(call.type(index).id() == TypeId::Map, takes);
  return call[index]->type.children()[0].children();
}

ExpressionPtr sideOf(const Call& call, const ExpressionPtr& map, Side side) {
  return call.make(side == kKeys ? "mapKeys" : "mapValues", {map});
}

/// An array function, given a map's entries as its last argument, that returns some of them.
ExpressionPtr overEntries(const Call& call, std::string_view function, std::vector<ExpressionPtr> arguments) {
  const DataType map = arguments.back()->type;
  arguments.back() = call.make("mapEntries", {arguments.back()});
  return makeCast(call.make(function, std::move(arguments)), map, call.context());
}

BoundFunction bindFromArrays(Call& call) {
  call.expectCount(2);
  for (ExpressionPtr& argument : call.arguments()) {
    if (argument->type.id() != TypeId::Map) continue;
    argument = makeCast(argument, DataType::array(argument->type.children()[0]), call.context());
  }
  const DataType key = elementType(call, 0, "two Arrays");
  if (key.isNullable() && key.id() == TypeId::Nothing)
    throw Error(ErrorCode::BAD_ARGUMENTS, "A Map's key cannot be NULL");
  call.convert(0, DataType::array(key.withNullable(false)));
  return {DataType::map(key.withNullable(false), elementType(call, 1, "two Arrays")),
          [](Vectors arguments, size_t /*rows*/) { return zipLists(arguments); }, true};
}

ExpressionPtr bindMap(Call& call) {
  if (call.size() % 2 != 0) {
    throw Error(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Function map takes pairs of a key and a value");
  }
  std::vector<ExpressionPtr> sides[2];
  for (size_t i = 0; i < call.size(); ++i) sides[i % 2].push_back(call[i]);
  return call.make("mapFromArrays", {call.make("array", sides[kKeys]), call.make("array", sides[kValues])});
}

FunctionBinder oneSide(Side side) {
  return [side](Call& call) -> BoundFunction {
    call.expectCount(1);
    return {DataType::array(entryTypes(call, 0)[side]), [side](Vectors arguments, size_t /*rows*/) {
              return withElements(arguments[0], elementsOf(arguments[0]).children()[side]);
            }};
  };
}

BoundFunction bindEntries(Call& call) {
  call.expectCount(1);
  const std::span<const DataType> types = entryTypes(call, 0);
  return {DataType::array(DataType::tuple({types.begin(), types.end()}, {"key", "value"})),
          [](Vectors arguments, size_t /*rows*/) { return arguments[0]; }};
}

/// The arguments are a lambda's results, if there is a lambda, and the map.
FunctionBinder choosingEntries(std::string_view function) {
  return [function](Call& call) {
    call.expectCount(1, 2);
    entryTypes(call, call.size() - 1, "a lambda and a Map");
    return overEntries(call, function, call.arguments());
  };
}

FunctionBinder ofResults(std::string_view function) {
  return [function](Call& call) {
    call.expectCount(1);
    elementType(call, 0, "a lambda and a Map");
    return call.make(function, call.arguments());
  };
}

ExpressionPtr bindApply(Call& call) {
  call.expectCount(1);
  const DataType entry = elementType(call, 0, "a lambda and a Map");
  if (entry.id() != TypeId::Tuple || entry.children().size() != 2) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The lambda of mapApply must give a key and a value, not {}", entry.name());
  }
  const auto field = [&](UInt8 number) { return call.make("tupleElement", {call[0], makeLiteral(Value(number))}); };
  return call.make("mapFromArrays", {field(1), field(2)});
}

ExpressionPtr bindContainsValue(Call& call) {
  call.expectCount(2);
  entryTypes(call, 0, "a Map and a value");
  return call.make("has", {sideOf(call, call[0], kValues), call[1]});
}

ExpressionPtr bindContainsEntry(Call& call) {
  call.expectCount(3);
  entryTypes(call, 0, "a Map, a key and a value");
  const ExpressionPtr entries = call.make("arrayZip", {sideOf(call, call[0], kKeys), sideOf(call, call[0], kValues)});
  return call.make("has", {entries, call.make("tuple", {call[1], call[2]})});
}

ExpressionPtr matchesOf(const Call& call, Side side) {
  constexpr std::string_view kTakes = "a Map of strings and a pattern";
  call.expectCount(2);
  call.expectTypes(entryTypes(call, 0, kTakes)[side].isStringOrFixedString() && call.type(1).isString(), kTakes);
  return mapElements(call, {sideOf(call, call[0], side)},
                     [&](Expressions text) { return call.make("like", {text[0], call[1]}); });
}

FunctionBinder containsLike(Side side) {
  return [side](Call& call) { return call.make("arrayExists", {matchesOf(call, side)}); };
}

FunctionBinder extractLike(Side side) {
  return [side](Call& call) { return overEntries(call, "arrayFilter", {matchesOf(call, side), call[0]}); };
}

/// The entries of the first argument, a map, whose keys are not among `keys`.
ExpressionPtr withoutKeys(const Call& call, const ExpressionPtr& keys) {
  const ExpressionPtr kept = mapElements(call, {sideOf(call, call[0], kKeys)},
                                         [&](Expressions key) { return call.make("notHas", {keys, key[0]}); });
  return overEntries(call, "arrayFilter", {kept, call[0]});
}

ExpressionPtr bindRemove(Call& call) {
  call.expectCount(2);
  entryTypes(call, 0, "a Map and a key");
  return withoutKeys(call, call.make("array", {call[1]}));
}

ExpressionPtr bindUpdate(Call& call) {
  call.expectCount(2);
  for (const size_t i : {0, 1}) entryTypes(call, i, "two Maps");
  return call.make("mapConcat", {withoutKeys(call, sideOf(call, call[1], kKeys)), call[1]});
}

/// A map's keys and values, or the two arrays of a tuple, which is how sumMap gives them.
std::vector<ExpressionPtr> sidesOf(const Call& call, const ExpressionPtr& map, std::string_view takes) {
  if (map->type.id() == TypeId::Map) return {sideOf(call, map, kKeys), sideOf(call, map, kValues)};
  const std::span<const DataType> fields = map->type.children();
  call.expectTypes(map->type.id() == TypeId::Tuple && fields.size() == 2 && fields[0].id() == TypeId::Array &&
                       fields[1].id() == TypeId::Array,
                   takes);
  return fieldsOf(call, map);
}

/// In the form of the first argument.
ExpressionPtr fromSides(const Call& call, const ExpressionPtr& keys, const ExpressionPtr& values) {
  return call.make(call.type(0).id() == TypeId::Map ? "mapFromArrays" : "tuple", {keys, values});
}

FunctionBinder summing(Int64 sign_of_others) {
  return [sign_of_others](Call& call) {
    constexpr std::string_view kTakes = "Maps of numbers, or tuples of an Array of keys and one of numbers";
    call.expectCount(2, Call::kAnyNumber);
    std::vector<ExpressionPtr> maps;
    for (const ExpressionPtr& argument : call.arguments()) {
      std::vector<ExpressionPtr> sides = sidesOf(call, argument, kTakes);
      const DataType value = sides[kValues]->type.children()[0];
      if (value.id() == TypeId::Nothing) continue;
      call.expectTypes(value.isNumber() || value.isDecimal(), kTakes);
      if (&argument != &call[0])
        sides[kValues] = call.make("multiply", {sides[kValues], makeLiteral(Value(sign_of_others))});
      sides[kValues] = makeCast(sides[kValues], DataType::array(sumType(value)), call.context());
      maps.push_back(call.make("mapFromArrays", std::move(sides)));
    }
    if (maps.empty()) return call[0];
    const ExpressionPtr all = call.make("mapSort", {call.make("mapConcat", std::move(maps))});
    const ExpressionPtr keys = sideOf(call, all, kKeys);
    const ExpressionPtr is_new = mapElements(call, {call.make("arrayEnumerateUniq", {keys})}, [&](Expressions count) {
      return call.make("equals", {count[0], makeLiteral(Value(1))});
    });
    const ExpressionPtr sums = mapElements(call, {call.make("arraySplit", {is_new, sideOf(call, all, kValues)})},
                                           [&](Expressions run) { return call.make("arraySum", {run[0]}); });
    return fromSides(call, call.make("arrayFilter", {is_new, keys}), sums);
  };
}

ExpressionPtr bindPopulateSeries(Call& call) {
  constexpr std::string_view kTakes =
      "a Map with integer keys, or Arrays of its keys and values; and optionally a last key";
  call.expectCount(1, 3);
  const size_t count = call.type(0).id() == TypeId::Map ? 1 : 2;
  call.expectCount(count, count + 1);
  const ExpressionPtr map = count == 1 ? call[0] : call.make("mapFromArrays", {call[0], call[1]});
  const ExpressionPtr keys = sideOf(call, map, kKeys);
  const DataType key = keys->type.children()[0].plain();
  call.expectTypes(key.isInteger() && (call.size() == count || call.type(count).isInteger()), kTakes);
  const ExpressionPtr last = call.size() == count
                                 ? call.make("arrayMax", {keys})
                                 : call.make("accurateCast", {call[count], makeLiteral(Value(key.name()))});
  const ExpressionPtr end =
      call.make("multiply", {call.make("plus", {last, makeLiteral(Value(1))}), call.make("notEmpty", {keys})});
  const ExpressionPtr series =
      makeCast(call.make("range", {call.make("arrayMin", {keys}), end}), keys->type, call.context());
  return fromSides(call, series, mapElements(call, {series}, [&](Expressions each) {
                     return call.make("arrayElement", {map, each[0]});
                   }));
}
}  // namespace

void registerMaps(FunctionRegistry& registry) {
  registry.add("map", "A map from keys and values in turn.", bindMap).seesNulls();
  registry.add("mapFromArrays", "A map from an array of keys and one of values.", bindFromArrays)
      .alias("MAP_FROM_ARRAYS");
  registry.add("mapKeys", "An array of a map's keys: m.keys.", oneSide(kKeys)).alias("map_keys").anyCase();
  registry.add("mapValues", "An array of a map's values: m.values.", oneSide(kValues)).alias("map_values").anyCase();
  registry.add("mapEntries", "An array of a map's (key, value).", bindEntries);
  registry.add("mapContainsValue", "Whether a map has a value.", bindContainsValue).seesNulls();
  registry.add("mapContainsKeyValue", "Whether a map has a key with a value.", bindContainsEntry).seesNulls();
  registry.add("mapContainsKeyLike", "Whether a map has a key that is LIKE a pattern.", containsLike(kKeys));
  registry.add("mapContainsValueLike", "Whether a map has a value that is LIKE a pattern.", containsLike(kValues));
  registry.add("mapExtractKeyLike", "The entries whose keys are LIKE a pattern.", extractLike(kKeys));
  registry.add("mapExtractValueLike", "The entries whose values are LIKE a pattern.", extractLike(kValues));
  registry.add("mapFilter", "The entries for which the lambda is true: mapFilter((k, v) -> v > 0, m).",
               choosingEntries("arrayFilter"));
  registry.add("mapApply", "A map of the (key, value) that the lambda gives for each entry.", bindApply);
  registry.add("mapExists", "Whether the lambda is true for any entry.", ofResults("arrayExists"));
  registry.add("mapAll", "Whether the lambda is true for every entry.", ofResults("arrayAll"));
  registry.add("mapSort", "The entries in ascending order, or in that of a lambda's results.",
               choosingEntries("arraySort"));
  registry.add("mapReverseSort", "mapSort, descending.", choosingEntries("arrayReverseSort"));
  registry.add("mapRemove", "The map without a key.", bindRemove).seesNulls();
  registry.add("mapUpdate", "The first map's entries whose keys the second lacks, and then the second's.", bindUpdate);
  registry.add("mapAdd", "For each key of the maps, in order, the sum of its values.", summing(1));
  registry.add("mapSubtract", "For each key of the maps, in order, its value in the first less the others.",
               summing(-1));
  registry.add("mapPopulateSeries", "The map with every integer from its smallest key to its largest, or a given one.",
               bindPopulateSeries);
}
}  // namespace stoa
