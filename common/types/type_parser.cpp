// A recursive-descent parser for types.
#include "common/types/type_parser.h"
#include <algorithm>
#include <set>
#include "common/text/ascii.h"
#include "common/text/escaping.h"
#include "common/text/scalar_parsing.h"
#include "common/time/time_zone.h"
#include "common/types/type_names.h"

namespace stoa {
namespace {
constexpr size_t kMaxDepth = 64;
constexpr int kDecimal256Digits = 76;

class TypeParser {
 public:
  explicit TypeParser(std::string_view text) : text_(text), rest_(text) {}

  DataType type(size_t depth) {
    if (depth > kMaxDepth) throw Error(ErrorCode::TOO_DEEP_RECURSION, "A type nests deeper than {} levels", kMaxDepth);
    const std::string name = typeName();
    if (name == "Nullable" || name == "LowCardinality") return wrapped(name, arguments(name, 1, depth)[0]);
    const DataType family = typeFamily(name);
    const TypeId id = family.id();
    if (id == TypeId::Array) return DataType::array(arguments(name, 1, depth)[0]);
    if (id == TypeId::Map) return map(arguments(name, 2, depth));
    if (id == TypeId::Tuple) return tuple(depth);
    if (family.isTime()) return dateTime(family);
    if (family.isDecimal()) return decimal(name, family.precision());
    if (family.isEnum()) return enumeration(name, id);
    if (id == TypeId::FixedString) return fixedString();
    return scalar(family);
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

  Int64 integer() {
    const bool negative = accept('-');
    Int64 number = 0;
    if (!parseNumber(word(), number)) fail("a number");
    return negative ? -number : number;
  }

  std::vector<Int64> integers(std::string_view name, size_t min, size_t max, std::string_view what) {
    std::vector<Int64> numbers;
    if (accept('(') && !accept(')')) {
      do numbers.push_back(integer());
      while (accept(','));
      expect(')');
    }
    if (numbers.size() >= min && numbers.size() <= max) return numbers;
    throw Error(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "{} takes {}", name, what);
  }

  DataType dateTime(const DataType& family) {
    if (!accept('(') || accept(')')) return family;
    const bool has_scale = peek() != '\'';
    const Int64 scale = has_scale ? integer() : family.scale();
    std::string zone;
    if (!has_scale || accept(',')) {
      if (peek() != '\'') fail("a time zone in quotes");
      zone = quoted();
      if (!zone.empty()) TimeZone::byName(zone);
    }
    expect(')');
    if (scale == 0 && family.id() == TypeId::DateTime) return DataType::dateTime(std::move(zone));
    return DataType::dateTime64(scale, std::move(zone));
  }

  DataType decimal(std::string_view name, int usual_precision) {
    if (isAsciiDigit(name.back())) return DataType::decimal(usual_precision, integers(name, 1, 1, "a scale")[0]);
    const std::vector<Int64> given = integers(name, 0, 2, "a precision and a scale");
    const Int64 precision = given.empty() ? usual_precision : given[0];
    if (precision > kMaxDecimalDigits && precision <= kDecimal256Digits) {
      throw Error(ErrorCode::NOT_IMPLEMENTED, "A Decimal of more than {} digits is not supported", kMaxDecimalDigits);
    }
    return DataType::decimal(precision, given.size() == 2 ? given[1] : 0);
  }

  DataType fixedString() {
    const Int64 length = integers("FixedString", 1, 1, "a length")[0];
    if (length <= 0) throw Error(ErrorCode::UNEXPECTED_AST_STRUCTURE, "The length of a FixedString must be positive");
    return DataType::fixedString(length);
  }

  /// A name without a number gets the next one. Plain `Enum` is as narrow as its numbers allow.
  DataType enumeration(std::string_view name, TypeId id) {
    if (!accept('(') || accept(')')) throw Error(ErrorCode::EMPTY_DATA_PASSED, "{} needs at least one value", name);
    std::vector<EnumValue> values;
    std::set<std::string> names;
    std::set<Int64> numbers;
    do {
      if (peek() != '\'') fail("a name in quotes");
      std::string text = quoted();
      const Int64 number = accept('=') ? integer() : values.empty() ? 1 : values.back().number + 1;
      if (number != (id == TypeId::Enum8 ? static_cast<Int8>(number) : static_cast<Int16>(number))) {
        throw Error(ErrorCode::ARGUMENT_OUT_OF_BOUND, "{} cannot hold {} for {}", name, number, quoteExcerpt(text));
      }
      if (!names.insert(text).second || !numbers.insert(number).second) fail("a new name with a new number");
      values.push_back({std::move(text), static_cast<Int16>(number)});
    } while (accept(','));
    expect(')');
    const bool narrow = !isAsciiDigit(name.back()) && *numbers.begin() >= INT8_MIN && *numbers.rbegin() <= INT8_MAX;
    return DataType::enumeration(narrow ? TypeId::Enum8 : id, std::move(values));
  }

  /// Display widths and precisions, as in VARCHAR(255), have no effect in ClickHouse either.
  DataType scalar(const DataType& named) {
    if (accept('(') && !accept(')')) {
      if (!named.isNumber() && !named.isString()) {
        throw Error(ErrorCode::DATA_TYPE_CANNOT_HAVE_ARGUMENTS, "Data type {} cannot have arguments", named.name());
      }
      do integer();
      while (accept(','));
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
