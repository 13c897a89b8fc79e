// The names of types, and a recursive-descent parser for them.
#include "common/types/type_parser.h"
#include <algorithm>
#include <optional>
#include "common/suggest.h"
#include "common/text/ascii.h"
#include "common/text/escaping.h"
#include "common/time/time_zone.h"

namespace stoa {
namespace {
constexpr size_t kMaxDepth = 64;

struct TypeName {
  std::string_view name;
  TypeId id;
};

constexpr TypeName kExactNames[] = {
    {"UInt8", TypeId::UInt8},     {"UInt16", TypeId::UInt16}, {"UInt32", TypeId::UInt32},
    {"UInt64", TypeId::UInt64},   {"Int8", TypeId::Int8},     {"Int16", TypeId::Int16},
    {"Int32", TypeId::Int32},     {"Int64", TypeId::Int64},   {"Float32", TypeId::Float32},
    {"Float64", TypeId::Float64}, {"String", TypeId::String}, {"Nothing", TypeId::Nothing},
    {"Array", TypeId::Array},     {"Tuple", TypeId::Tuple},   {"Map", TypeId::Map}};

constexpr TypeName kAnyCaseNames[] = {
    {"Bool", TypeId::Bool},         {"BOOLEAN", TypeId::Bool},        {"Date", TypeId::Date},
    {"DateTime", TypeId::DateTime}, {"DateTime32", TypeId::DateTime}, {"TIMESTAMP", TypeId::DateTime},
    {"TINYINT", TypeId::Int8},      {"INT1", TypeId::Int8},           {"BYTE", TypeId::Int8},
    {"SMALLINT", TypeId::Int16},    {"INT", TypeId::Int32},           {"INTEGER", TypeId::Int32},
    {"MEDIUMINT", TypeId::Int32},   {"BIGINT", TypeId::Int64},        {"SIGNED", TypeId::Int64},
    {"UNSIGNED", TypeId::UInt64},   {"BIT", TypeId::UInt64},          {"SET", TypeId::UInt64},
    {"YEAR", TypeId::UInt16},       {"FLOAT", TypeId::Float32},       {"REAL", TypeId::Float32},
    {"SINGLE", TypeId::Float32},    {"DOUBLE", TypeId::Float64},      {"DOUBLE PRECISION", TypeId::Float64}};

/// More names of String, in any case.
constexpr std::string_view kStringNames[] = {"BINARY LARGE OBJECT",
                                             "BINARY VARYING",
                                             "BLOB",
                                             "BYTEA",
                                             "CHAR",
                                             "CHAR LARGE OBJECT",
                                             "CHAR VARYING",
                                             "CHARACTER",
                                             "CHARACTER LARGE OBJECT",
                                             "CHARACTER VARYING",
                                             "CLOB",
                                             "LONGBLOB",
                                             "LONGTEXT",
                                             "MEDIUMBLOB",
                                             "MEDIUMTEXT",
                                             "NATIONAL CHAR",
                                             "NATIONAL CHAR VARYING",
                                             "NATIONAL CHARACTER",
                                             "NATIONAL CHARACTER LARGE OBJECT",
                                             "NATIONAL CHARACTER VARYING",
                                             "NCHAR",
                                             "NCHAR LARGE OBJECT",
                                             "NCHAR VARYING",
                                             "NVARCHAR",
                                             "TEXT",
                                             "TINYBLOB",
                                             "TINYTEXT",
                                             "VARBINARY",
                                             "VARCHAR",
                                             "VARCHAR2"};

/// ClickHouse has these.
constexpr std::string_view kMissingNames[] = {"AggregateFunction",
                                              "BFloat16",
                                              "BINARY",
                                              "Date32",
                                              "DateTime64",
                                              "DEC",
                                              "Decimal",
                                              "Decimal128",
                                              "Decimal256",
                                              "Decimal32",
                                              "Decimal64",
                                              "Dynamic",
                                              "Enum",
                                              "Enum16",
                                              "Enum8",
                                              "FIXED",
                                              "FixedString",
                                              "Geometry",
                                              "INET4",
                                              "INET6",
                                              "Int128",
                                              "Int256",
                                              "IPv4",
                                              "IPv6",
                                              "JSON",
                                              "LineString",
                                              "MultiLineString",
                                              "MultiPoint",
                                              "MultiPolygon",
                                              "Nested",
                                              "NUMERIC",
                                              "Point",
                                              "Polygon",
                                              "QBit",
                                              "Ring",
                                              "SimpleAggregateFunction",
                                              "Time",
                                              "Time64",
                                              "UInt128",
                                              "UInt256",
                                              "UUID",
                                              "Variant"};

std::optional<TypeId> findName(std::string_view name) {
  for (const TypeName& entry : kExactNames) {
    if (entry.name == name) return entry.id;
  }
  for (const TypeName& entry : kAnyCaseNames) {
    if (equalsIgnoringCase(entry.name, name)) return entry.id;
  }
  for (const std::string_view entry : kStringNames) {
    if (equalsIgnoringCase(entry, name)) return TypeId::String;
  }
  return std::nullopt;
}

[[noreturn]] void rejectName(std::string_view name) {
  const auto matches = [&](std::string_view missing) { return equalsIgnoringCase(missing, name); };
  if (std::ranges::any_of(kMissingNames, matches) || name.starts_with("Interval")) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "Data type {} is not supported", name);
  }
  std::vector<std::string> known = {"Nullable", "LowCardinality"};
  for (const TypeName& entry : kExactNames) known.emplace_back(entry.name);
  for (const TypeName& entry : kAnyCaseNames) known.emplace_back(entry.name);
  known.insert(known.end(), std::begin(kStringNames), std::end(kStringNames));
  throw Error(ErrorCode::UNKNOWN_TYPE, "Unknown data type family: {}{}", name, suggestNearest(name, known));
}

class TypeParser {
 public:
  explicit TypeParser(std::string_view text) : text_(text), rest_(text) {}

  DataType type(size_t depth) {
    if (depth > kMaxDepth) throw Error(ErrorCode::TOO_DEEP_RECURSION, "A type nests deeper than {} levels", kMaxDepth);
    const std::string name = typeName();
    if (name == "Nullable" || name == "LowCardinality") return wrapped(name, arguments(name, 1, depth)[0]);
    const std::optional<TypeId> id = findName(name);
    if (!id) rejectName(name);
    if (id == TypeId::Array) return DataType::array(arguments(name, 1, depth)[0]);
    if (id == TypeId::Map) return map(arguments(name, 2, depth));
    if (id == TypeId::Tuple) return tuple(depth);
    if (id == TypeId::DateTime) return dateTime();
    return scalar(*id);
  }

  /// A name, which may be quoted.
  std::string identifier() { return peek() == '`' || peek() == '"' ? quoted() : std::string(expectWord("a name")); }

  bool accept(char symbol) {
    if (peek() != symbol) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expectEnd() {
    peek();
    if (!rest_.empty()) fail("the end");
  }

 private:
  [[noreturn]] void fail(std::string_view expected) const {
    throw Error(ErrorCode::SYNTAX_ERROR, "Syntax error in the type {} at position {}: expected {}", quoteExcerpt(text_),
                text_.size() - rest_.size() + 1, expected);
  }

  /// Skips spaces. Zero at the end.
  char peek() {
    while (!rest_.empty() && isAsciiSpace(rest_.front())) rest_.remove_prefix(1);
    return rest_.empty() ? '\0' : rest_.front();
  }

  void expect(char symbol) {
    if (!accept(symbol)) fail(std::string(1, symbol));
  }

  /// Empty if no word or number follows.
  std::string_view word() {
    peek();
    const std::string_view found = rest_.substr(0, std::ranges::find_if_not(rest_, isWordByte) - rest_.begin());
    rest_.remove_prefix(found.size());
    return found;
  }

  std::string_view expectWord(std::string_view what) {
    const std::string_view found = word();
    if (found.empty()) fail(what);
    return found;
  }

  bool acceptWord(std::string_view keyword) {
    TypeParser ahead = *this;
    if (!equalsIgnoringCase(ahead.word(), keyword)) return false;
    *this = ahead;
    return true;
  }

  std::string quoted() {
    TextBuffer text;
    const size_t length = unquote(rest_, text);
    if (length == 0) fail("a closing quote");
    rest_.remove_prefix(length);
    return std::string(text.view());
  }

  std::string typeName() {
    std::string name(expectWord("a type"));
    for (const std::string_view next : {"CHAR", "CHARACTER", "LARGE", "OBJECT", "VARYING", "PRECISION"}) {
      if (acceptWord(next)) name.append(" ").append(next);
    }
    return name;
  }

  std::vector<DataType> arguments(std::string_view name, size_t count, size_t depth) {
    std::vector<DataType> types;
    if (accept('(') && !accept(')')) {
      do types.push_back(type(depth + 1));
      while (accept(','));
      expect(')');
    }
    if (types.size() != count) {
      throw Error(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "{} takes {}, not {}", name,
                  count == 1 ? "one type" : "two types", types.size());
    }
    return types;
  }

  static DataType wrapped(std::string_view wrapper, const DataType& inner) {
    const bool nullable = wrapper == "Nullable";
    if (nullable && inner.id() == TypeId::Tuple) {
      throw Error(ErrorCode::NOT_IMPLEMENTED, "Nullable(Tuple) is not supported: make the fields Nullable instead");
    }
    if (inner.isNested() || inner.isLowCardinality() || (nullable && inner.isNullable())) {
      throw Error(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "Type {} cannot be inside {}", inner.name(), wrapper);
    }
    return nullable ? inner.withNullable() : inner.withLowCardinality();
  }

  static DataType map(const std::vector<DataType>& types) {
    if (types[0].isNullable()) throw Error(ErrorCode::BAD_ARGUMENTS, "A Map's key cannot be {}", types[0].name());
    return DataType::map(types[0], types[1]);
  }

  /// Whether a tuple's field starts with its name. As in ClickHouse, the first of two words always is one.
  bool atFieldName() const {
    TypeParser ahead = *this;
    return ahead.peek() == '`' || ahead.peek() == '"' || (!ahead.word().empty() && !ahead.word().empty());
  }

  DataType tuple(size_t depth) {
    std::vector<DataType> fields;
    std::vector<std::string> names;
    if (accept('(') && !accept(')')) {
      do {
        if (atFieldName()) names.push_back(identifier());
        fields.push_back(type(depth + 1));
      } while (accept(','));
      expect(')');
    }
    if (!names.empty() && names.size() != fields.size()) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "Name all of a Tuple's fields or none: {}", quoteExcerpt(text_));
    }
    for (auto name = names.begin(); name != names.end(); ++name) {
      if (std::find(names.begin(), name, *name) == name) continue;
      throw Error(ErrorCode::DUPLICATE_COLUMN, "A Tuple has two fields named {}", *name);
    }
    return DataType::tuple(std::move(fields), std::move(names));
  }

  DataType dateTime() {
    if (!accept('(') || accept(')')) return TypeId::DateTime;
    if (isAsciiDigit(peek())) {
      if (word() != "0") rejectName("DateTime64");
      if (accept(')')) return TypeId::DateTime;
      expect(',');
    }
    if (peek() != '\'') fail("a time zone in quotes");
    std::string zone = quoted();
    if (!zone.empty()) TimeZone::byName(zone);
    expect(')');
    return DataType::dateTime(std::move(zone));
  }

  /// Display widths and precisions, as in VARCHAR(255), have no effect in ClickHouse either.
  DataType scalar(const DataType& named) {
    if (accept('(') && !accept(')')) {
      if (!named.isNumber() && !named.isString()) {
        throw Error(ErrorCode::DATA_TYPE_CANNOT_HAVE_ARGUMENTS, "Data type {} cannot have arguments", named.name());
      }
      do {
        if (!isAsciiDigit(peek())) fail("a number");
        word();
      } while (accept(','));
      expect(')');
    }
    if (!named.isSignedInteger() || acceptWord("SIGNED") || !acceptWord("UNSIGNED")) return named;
    return dispatchWidth(widthOf(named.physical()), []<class T> { return DataType::of(physicalTypeOf<T>()); });
  }

  std::string_view text_;
  std::string_view rest_;
};
}  // namespace

DataType parseDataType(std::string_view text) {
  TypeParser parser(text);
  DataType type = parser.type(0);
  parser.expectEnd();
  return type;
}

Schema parseSchema(std::string_view text) {
  TypeParser parser(text);
  Schema schema;
  do {
    std::string name = parser.identifier();
    if (std::ranges::find(schema, name, &NamedType::name) != schema.end()) {
      throw Error(ErrorCode::DUPLICATE_COLUMN, "Column {} is listed twice", name);
    }
    schema.push_back({std::move(name), parser.type(0)});
  } while (parser.accept(','));
  parser.expectEnd();
  return schema;
}
}  // namespace stoa
