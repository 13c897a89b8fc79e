// A parser is a tree that mirrors its type. Leaves read whole fields; inner nodes split SQL literals among them.
#include "common/text/column_parser.h"

#include "common/memory/arena.h"
#include "common/text/address_text.h"
#include "common/text/decimal_text.h"
#include "common/text/escaping.h"
#include "common/text/lenient_parsing.h"
#include "common/text/scalar_parsing.h"
#include "common/time/time_zone.h"
#include "common/types/enum_names.h"
#include "common/types/value.h"

namespace stoa {
namespace {
class Node : public ColumnParser {
 public:
  /// Adds the SQL literal at the cursor. After a failure the caller must truncate().
  virtual bool appendLiteral(TextCursor& text) = 0;
  virtual void truncate(size_t rows) = 0;
};
using NodePtr = std::unique_ptr<Node>;

std::string_view takeBareWord(TextCursor& text) {
  return text.takeWhile([](char c) { return isAsciiDigit(c) || isAsciiLetter(c) || c == '-' || c == '+' || c == '.'; });
}

bool skipToken(TextCursor& text, char token) {
  text.skipSpaces();
  return text.skip(token);
}

/// An element of a nested value. NULL stands for the default where the type has no NULL.
bool appendItem(Node& node, TextCursor& text) {
  text.skipSpaces();
  if (!text.skipWord("NULL")) return node.appendLiteral(text);
  node.appendDefault();
  return true;
}

class Leaf : public Node {
 public:
  bool appendLiteral(TextCursor& text) override {
    if (text.peek() != '\'') {
      const std::string_view word = takeBareWord(text);
      return !word.empty() && append(word);
    }
    unquoted_.clear();
    return !text.take(unquote(text.rest(), unquoted_)).empty() && append(unquoted_.view());
  }

 private:
  TextBuffer unquoted_;
};

template <class T, class Parse>
class FixedWidthNode final : public Leaf {
 public:
  FixedWidthNode(Parse parse, T initial) : parse_(std::move(parse)), default_(initial) {}
  bool append(std::string_view text) override {
    T value{};
    if (!parse_(text, value)) return false;
    values_.append(value);
    return true;
  }
  void appendDefault() override { values_.append(default_); }
  size_t size() const override { return values_.size(); }
  void truncate(size_t rows) override { values_.resize(rows); }
  Vector finish() override { return Vector::flat(std::exchange(values_, {})); }

 private:
  Parse parse_;
  T default_;
  Buffer<T> values_;
};

template <class T, class Parse>
NodePtr fixedWidth(Parse parse, T initial = {}) {
  return std::make_unique<FixedWidthNode<T, Parse>>(std::move(parse), initial);
}

class StringNode final : public Leaf {
 public:
  /// The `length` of a FixedString, or 0.
  explicit StringNode(size_t length) : length_(length) {}
  bool append(std::string_view text) override {
    if (length_ > 0) {
      if (text.size() > length_) return false;
      text = padded_.assign(text).append(length_ - text.size(), '\0');
    }
    views_.append(bytes_.copy(text));
    return true;
  }
  void appendDefault() override { append({}); }
  size_t size() const override { return views_.size(); }
  void truncate(size_t rows) override { views_.resize(rows); }
  Vector finish() override {
    return Vector::strings(std::exchange(views_, {}), {std::make_shared<Arena>(std::exchange(bytes_, {}))});
  }

 private:
  Buffer<std::string_view> views_;
  Arena bytes_;
  size_t length_;
  std::string padded_;
};

class NullableNode final : public Node {
 public:
  explicit NullableNode(NodePtr values) : values_(std::move(values)) {}
  bool append(std::string_view text) override { return markPresent(values_->append(text)); }
  bool appendLiteral(TextCursor& text) override { return markPresent(values_->appendLiteral(text)); }
  void appendDefault() override {
    values_->appendDefault();
    nulls_.append(1);
  }
  size_t size() const override { return nulls_.size(); }
  void truncate(size_t rows) override {
    values_->truncate(rows);
    nulls_.resize(rows);
  }
  Vector finish() override { return values_->finish().withNulls(Vector::flat(std::exchange(nulls_, {}))); }

 private:
  bool markPresent(bool appended) {
    if (appended) nulls_.append(0);
    return appended;
  }

  NodePtr values_;
  Buffer<UInt8> nulls_;
};

class Branch : public Node {
 public:
  bool append(std::string_view text) override {
    const size_t rows = size();
    TextCursor cursor(text);
    if (appendLiteral(cursor) && cursor.atEnd()) return true;
    truncate(rows);
    return false;
  }
};

/// An Array, or a Map of entries.
class ListNode final : public Branch {
 public:
  ListNode(NodePtr elements, char open, char close) : elements_(std::move(elements)), open_(open), close_(close) {}
  bool appendLiteral(TextCursor& text) override {
    if (!text.skip(open_)) return false;
    ListRef list{usedElements(), 0};
    for (bool separated = true; !skipToken(text, close_); separated = skipToken(text, ',')) {
      if (!separated || !appendItem(*elements_, text)) return false;
      ++list.size;
    }
    lists_.append(list);
    return true;
  }
  void appendDefault() override { lists_.append({usedElements(), 0}); }
  size_t size() const override { return lists_.size(); }
  void truncate(size_t rows) override {
    lists_.resize(rows);
    elements_->truncate(usedElements());
  }
  Vector finish() override { return Vector::list(std::exchange(lists_, {}), elements_->finish()); }

 private:
  UInt32 usedElements() { return lists_.empty() ? 0 : lists_.back().offset + lists_.back().size; }

  NodePtr elements_;
  Buffer<ListRef> lists_;
  char open_;
  char close_;
};

/// A Tuple, or a Map's entry, which is written `key:value`.
class StructNode final : public Branch {
 public:
  StructNode(std::vector<NodePtr> fields, bool is_entry) : fields_(std::move(fields)), is_entry_(is_entry) {}
  bool appendLiteral(TextCursor& text) override {
    if (!is_entry_ && !text.skip('(')) return false;
    for (const NodePtr& field : fields_) {
      if (field != fields_.front() && !skipToken(text, is_entry_ ? ':' : ',')) return false;
      if (!appendItem(*field, text)) return false;
    }
    ++rows_;
    if (fields_.size() == 1) skipToken(text, ',');
    return is_entry_ || skipToken(text, ')');
  }
  void appendDefault() override {
    for (const NodePtr& field : fields_) field->appendDefault();
    ++rows_;
  }
  size_t size() const override { return rows_; }
  void truncate(size_t rows) override {
    for (const NodePtr& field : fields_) field->truncate(rows);
    rows_ = rows;
  }
  Vector finish() override {
    std::vector<Vector> columns;
    columns.reserve(fields_.size());
    for (const NodePtr& field : fields_) columns.push_back(field->finish());
    return Vector::structure(std::move(columns), std::exchange(rows_, 0));
  }

 private:
  std::vector<NodePtr> fields_;
  bool is_entry_;
  size_t rows_ = 0;
};

NodePtr makeDecimal(const DataType& type) {
  return dispatchDecimal(type.physical(), [&]<class T> {
    return fixedWidth<T>([precision = type.precision(), scale = type.scale()](std::string_view text, T& value) {
      Int128 digits = 0;
      const DecimalReading reading = parseDecimal(text, precision, scale, digits);
      value = static_cast<T>(digits);
      return reading == DecimalReading::Read;
    });
  });
}

const TimeZone& zoneOf(const DataType& type, const TextOptions& options) {
  return TimeZone::of(type, options.time_zone ? *options.time_zone : TimeZone::utc());
}

/// For text that is in none of the plain forms.
std::optional<Instant> guessTime(std::string_view text, const TimeZone& zone, TextOptions::DateTimeInput syntax) {
  if (syntax == TextOptions::DateTimeInput::Basic) return std::nullopt;
  return parseBestEffortTime(text, zone, syntax == TextOptions::DateTimeInput::BestEffortUs, /*checks_clock=*/true);
}

NodePtr makeDateTime(const TimeZone& zone, TextOptions::DateTimeInput syntax) {
  return fixedWidth<UInt32>([&zone, syntax](std::string_view text, UInt32& value) {
    if (parseDateTime(text, zone, value)) return true;
    const std::optional<Instant> guess = guessTime(text, zone, syntax);
    value = guess ? static_cast<UInt32>(guess->seconds) : 0;
    return guess && guess->seconds == value;
  });
}

NodePtr makeDateTime64(int scale, const TimeZone& zone, TextOptions::DateTimeInput syntax) {
  return fixedWidth<Int64>([scale, &zone, syntax](std::string_view text, Int64& value) {
    Instant plain;
    const bool is_plain = parseInstant(text, zone, plain) || text.starts_with("0000-00-00 00:00:00");
    const std::optional<Instant> instant = is_plain ? plain : guessTime(text, zone, syntax);
    const std::optional<Int64> ticks = instant ? instant->ticks(scale) : std::nullopt;
    value = ticks.value_or(0);
    return ticks.has_value();
  });
}

template <class T>
NodePtr makeEnum(const DataType& type) {
  const auto parse = [names = EnumNames(type)](std::string_view text, T& value) {
    const std::optional<Int16> number = names.find(text);
    value = static_cast<T>(number.value_or(0));
    return number.has_value();
  };
  return fixedWidth<T>(parse, type.defaultValue().as<T>());
}

NodePtr makeNode(const DataType& type, const TextOptions& options);

NodePtr makeStruct(const DataType& type, const TextOptions& options, bool is_entry) {
  std::vector<NodePtr> fields;
  for (const DataType& field : type.children()) fields.push_back(makeNode(field, options));
  return std::make_unique<StructNode>(std::move(fields), is_entry);
}

NodePtr makeNode(const DataType& type, const TextOptions& options) {
  if (type.isNullable()) return std::make_unique<NullableNode>(makeNode(type.plain(), options));
  switch (type.id()) {
    case TypeId::Nothing:
      return fixedWidth<UInt8>([](std::string_view /*text*/, UInt8& /*value*/) { return false; });
    case TypeId::Bool:
      return fixedWidth<UInt8>(parseBool);
    case TypeId::String:
    case TypeId::FixedString:
      return std::make_unique<StringNode>(type.length());
    case TypeId::Decimal:
      return makeDecimal(type);
    case TypeId::Enum8:
      return makeEnum<Int8>(type);
    case TypeId::Enum16:
      return makeEnum<Int16>(type);
    case TypeId::UUID:
      return fixedWidth<UInt128>(parseUuid);
    case TypeId::IPv4:
      return fixedWidth<UInt32>(parseIPv4);
    case TypeId::IPv6:
      return fixedWidth<UInt128>(parseIPv6);
    case TypeId::Date32:
      return fixedWidth<Int32>(parseDay);
    case TypeId::DateTime64:
      return makeDateTime64(type.scale(), zoneOf(type, options), options.date_time_input);
    case TypeId::Date:
      return fixedWidth<UInt16>(parseDate);
    case TypeId::DateTime:
      return makeDateTime(zoneOf(type, options), options.date_time_input);
    case TypeId::Array:
      return std::make_unique<ListNode>(makeNode(type.children()[0], options), '[', ']');
    case TypeId::Map:
      return std::make_unique<ListNode>(makeStruct(type.children()[0], options, true), '{', '}');
    case TypeId::Tuple:
      return makeStruct(type, options, false);
    default:
      return dispatchNumber(type.physical(), []<class T> {
        return fixedWidth<T>([](std::string_view text, T& value) { return parseNumber(text, value); });
      });
  }
}
}  // namespace

std::unique_ptr<ColumnParser> makeColumnParser(const DataType& type, const TextOptions& options) {
  return makeNode(type, options);
}

std::optional<Value> parseValue(const DataType& type, std::string_view text, const TextOptions& options) {
  const auto parser = makeColumnParser(type, options);
  if (!parser->append(text)) return std::nullopt;
  return parser->finish().valueAt(0);
}
}  // namespace stoa
