// The functions that follow keys and positions into a JSON document: JSONExtract and its kin.
#include "common/text/ascii.h"
#include "common/types/type_parser.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/json/json_column.h"
#include "engine/functions/nested/lists.h"

namespace stoa {
namespace {
enum class KeyCase : UInt8 { Exact, Any };

/// Follows each row's path. The arguments are the documents, and then the steps: String or Int64.
class PathWalker {
 public:
  PathWalker(Vectors arguments, KeyCase key_case) : arguments_(arguments), key_case_(key_case) {}

  MaybeJson find(size_t row) {
    MaybeJson value = parser_.parse(Reader<std::string_view>(arguments_[0])[row]);
    last_key_ = {};
    for (const Vector& step : arguments_.subspan(1)) {
      last_key_ = {};
      if (!value) break;
      value = step.type() == PhysicalType::String ? byKey(*value, Reader<std::string_view>(step)[row])
                                                  : byPosition(*value, Reader<Int64>(step)[row]);
    }
    return value;
  }
  /// Of the value that was found last, if that is an object's member.
  std::string_view lastKey() const { return last_key_; }

 private:
  MaybeJson byKey(JsonValue parent, std::string_view key) {
    return findMember(parent, [&](std::string_view name) {
      return key_case_ == KeyCase::Exact ? name == key : equalsIgnoringCase(name, key);
    });
  }

  MaybeJson byPosition(JsonValue parent, Int64 position) {
    UInt64 index = position < 0 ? sizeOf(parent) + position : position - 1;
    const auto array = asArray(parent);
    if (!array) return findMember(parent, [&](std::string_view /*name*/) { return index-- == 0; });
    JsonValue element;
    return array->at(index).get(element) == simdjson::SUCCESS ? MaybeJson(element) : std::nullopt;
  }

  MaybeJson findMember(JsonValue parent, const auto& is_wanted) {
    const auto object = asObject(parent);
    if (!object) return std::nullopt;
    for (const simdjson::dom::key_value_pair member : *object) {
      if (!is_wanted(member.key)) continue;
      last_key_ = member.key;
      return member.value;
    }
    return std::nullopt;
  }

  Vectors arguments_;
  KeyCase key_case_;
  JsonParser parser_;
  std::string_view last_key_;
};

/// Checks the first `count` arguments: a document and a path.
void expectPath(Call& call, size_t count) {
  constexpr std::string_view kTakes = "a String of JSON, and then keys or positions";
  call.expectCount(1, Call::kAnyNumber);
  call.expectTypes(call.type(0).isString(), kTakes);
  for (size_t i = 1; i < count; ++i) {
    call.expectTypes(call.type(i).isString() || call.type(i).isInteger(), kTakes);
    if (call.type(i).isInteger()) call.convert(i, TypeId::Int64);
  }
}

/// What a function makes of the value at the end of the path.
struct Extraction {
  DataType result;
  std::function<JsonColumnPtr()> make_column;
  std::optional<JsonKind> ignored;  ///< Values of this kind count as missing.
};

BoundFunction bindExtraction(Call& call, size_t count, const Extraction& extraction, KeyCase key_case) {
  expectPath(call, count);
  return {extraction.result, [=](Vectors arguments, size_t rows) {
            PathWalker walker(arguments.first(count), key_case);
            const JsonColumnPtr column = extraction.make_column();
            for (size_t row = 0; row < rows; ++row) {
              const MaybeJson value = walker.find(row);
              column->add(value && value->type() == extraction.ignored ? std::nullopt : value);
            }
            return column->finish();
          }};
}

FunctionBinder extracting(const Extraction& extraction, KeyCase key_case = KeyCase::Exact) {
  return [=](Call& call) { return bindExtraction(call, call.size(), extraction, key_case); };
}

Extraction as(const DataType& type, const TextOptions& options = {}) {
  makeJsonColumn(type, options);  // Refuses a type before any row is read.
  return {type, [=] { return makeJsonColumn(type, options); }};
}

Extraction asNumber(const DataType& type) { return {type, as(type).make_column, JsonKind::BOOL}; }

Extraction measured(const DataType& type, UInt64 (*measure)(JsonValue)) {
  return {type, [=] { return makeMeasureColumn(type.physical(), measure); }};
}

Extraction membersOf(const Extraction& values) {
  return {DataType::array(DataType::tuple({TypeId::String, values.result})),
          [make_values = values.make_column] { return makeMembersColumn(make_values()); }};
}

Extraction asNamedType(const Call& call) {
  call.expectCount(2, Call::kAnyNumber);
  return as(parseDataType(call.constantString(call.size() - 1)), {call.context().time_zone});
}

Binding bindExtract(Call& call, KeyCase key_case) {
  const Extraction extraction = asNamedType(call);
  if (!extraction.result.isLowCardinality()) return bindExtraction(call, call.size() - 1, extraction, key_case);
  call.arguments().back() = makeLiteral(Value(extraction.result.withLowCardinality(false).name()));
  const ExpressionPtr value = call.make(call.name(), call.arguments());
  return makeCast(value, value->type.withLowCardinality(), call.context());
}

BoundFunction bindKeysAndValues(Call& call, KeyCase key_case) {
  const Extraction members = membersOf(asNamedType(call));
  return bindExtraction(call, call.size() - 1, members, key_case);
}

UInt64 always(JsonValue /*value*/) { return 1; }

UInt64 isTrue(JsonValue value) {
  if (value.is_bool()) return value.get_bool().value_unsafe();
  return (value.is_int64() || value.is_uint64()) && value.get_double().value_unsafe() != 0;
}

BoundFunction bindKeys(Call& call, KeyCase key_case) {
  const Kernel members = bindExtraction(call, call.size(), membersOf(measured(TypeId::UInt8, always)), key_case).kernel;
  return {DataType::array(TypeId::String), [members](Vectors arguments, size_t rows) {
            const Vector lists = members(arguments, rows);
            return withElements(lists, elementsOf(lists).children()[0]);
          }};
}

BoundFunction bindKey(Call& call) {
  expectPath(call, call.size());
  return {TypeId::String, [](Vectors arguments, size_t rows) {
            PathWalker walker(arguments, KeyCase::Exact);
            StringBuilder keys(rows);
            for (size_t row = 0; row < rows; ++row) keys.append(walker.find(row) ? walker.lastKey() : "");
            return std::move(keys).finish();
          }};
}

/// The numbers are simdjson's for its kinds, but for two.
Extraction kinds() {
  const DataType type = DataType::enumeration(TypeId::Enum8, {{"Null", 0},
                                                              {"String", '"'},
                                                              {"Array", '['},
                                                              {"Bool", 'b'},
                                                              {"Double", 'd'},
                                                              {"Int64", 'i'},
                                                              {"UInt64", 'u'},
                                                              {"Object", '{'}});
  return measured(type, [](JsonValue value) -> UInt64 {
    if (value.is_null()) return 0;
    if (value.is_bool()) return 'b';
    return value.type() == JsonKind::INT64 ? 'i' : static_cast<UInt64>(value.type());
  });
}

BoundFunction bindIsValid(Call& call) {
  call.expectCount(1);
  return bindExtraction(call, 1, measured(TypeId::UInt8, always), KeyCase::Exact);
}

BoundFunction bindArrayLength(Call& call) {
  call.expectCount(1);
  expectPath(call, 1);
  return {DataType(TypeId::UInt64).withNullable(), [](Vectors arguments, size_t rows) {
            JsonParser parser;
            return mapRows(arguments, rows, [&](std::string_view text) {
              const MaybeJson value = parser.parse(text);
              return value && value->is_array() ? std::optional<UInt64>(sizeOf(*value)) : std::nullopt;
            });
          }};
}

/// Adds a function, and its twin that ignores the case of keys.
void addExtractor(FunctionRegistry& registry, std::string_view suffix, std::string_view help,
                  const std::function<Binding(Call&, KeyCase)>& bind) {
  const std::string name = fmt::format("JSONExtract{}", suffix);
  registry.add(name, help, [bind](Call& call) { return bind(call, KeyCase::Exact); });
  registry.add(name + "CaseInsensitive", name + ", with the path's keys in any case.",
               [bind](Call& call) { return bind(call, KeyCase::Any); });
}

void addExtractor(FunctionRegistry& registry, std::string_view suffix, std::string_view help,
                  const Extraction& extraction) {
  addExtractor(registry, suffix, help, [extraction](Call& call, KeyCase key_case) {
    return bindExtraction(call, call.size(), extraction, key_case);
  });
}
}  // namespace

void registerJsonExtraction(FunctionRegistry& registry) {
  const Extraction raw{TypeId::String, makeRawColumn};
  registry.add("isValidJSON", "Whether a string is JSON.", bindIsValid);
  registry.add("JSONHas", "Whether a document has a value at a path of keys and positions: JSONHas(json, 'a', 1).",
               extracting(measured(TypeId::UInt8, always)));
  registry.add("JSONLength", "The size of the array or object at a path, or 0.",
               extracting(measured(TypeId::UInt64, sizeOf)));
  registry.add("JSONType", "The kind of the value at a path: 'Object', 'Int64' and so on.", extracting(kinds()));
  registry.add("JSONKey", "The key of the member at a path.", bindKey);
  registry.add("JSONArrayLength", "The size of a document that is an array, or NULL.", bindArrayLength)
      .alias("JSON_ARRAY_LENGTH")
      .anyCase();
  addExtractor(registry, "", "The value at a path, as the type that the last argument names, or its default.",
               bindExtract);
  addExtractor(registry, "String", "The string at a path, or another value's JSON; '' for null.", as(TypeId::String));
  addExtractor(registry, "Int", "The number at a path as an Int64, or 0.", asNumber(TypeId::Int64));
  addExtractor(registry, "UInt", "The number at a path as a UInt64, or 0.", asNumber(TypeId::UInt64));
  addExtractor(registry, "Float", "The number at a path as a Float64, or 0.", asNumber(TypeId::Float64));
  addExtractor(registry, "Bool", "Whether the value at a path is true, or an integer other than 0.",
               measured(TypeId::UInt8, isTrue));
  addExtractor(registry, "Raw", "The value at a path, as JSON.", raw);
  addExtractor(registry, "ArrayRaw", "The elements of the array at a path, each as JSON.",
               Extraction{DataType::array(TypeId::String), [] { return makeArrayColumn(makeRawColumn()); }});
  addExtractor(registry, "Keys", "The keys of the object at a path.", bindKeys);
  addExtractor(registry, "KeysAndValues", "The (key, value) of the object at a path whose values suit a named type.",
               bindKeysAndValues);
  addExtractor(registry, "KeysAndValuesRaw", "The (key, value as JSON) of the object at a path.", membersOf(raw));
}
}  // namespace stoa
