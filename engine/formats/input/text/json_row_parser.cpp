// Reads JSON objects into rows. Numbers are read from their text, as in every other format, so none loses digits.
#include "engine/formats/input/text/json_row_parser.h"
#include <simdjson.h>
#include <algorithm>
#include "common/text/escaping.h"
#include "common/text/scalar_parsing.h"
#include "engine/formats/input/text/json_layout.h"
#include "engine/formats/input/text/text_error.h"

namespace stoa {
namespace {
namespace json = simdjson::ondemand;
static_assert(simdjson::SIMDJSON_PADDING <= kBufferPadding);

constexpr size_t kMaxJsonDepth = 1000;

class SimdjsonRowParser final : public JsonRowParser {
 public:
  SimdjsonRowParser(const InputFile& file, const ColumnMatcher& matcher, const FieldLayout& layout, RowBuilder& rows)
      : columns_(file.target->columns),
        skip_unknown_(file.options.input.skip_unknown_fields),
        matcher_(matcher),
        layout_(layout),
        rows_(rows),
        given_(columns_.size()),
        successor_(columns_.size() + 1) {
    for (const NamedType& column : columns_) {
      plain_name_.push_back(column.name.find_first_of("\"\\") == std::string::npos ? 1 : 0);
    }
  }

  const char* parseRow(std::string_view text) override {
    text_ = text;
    position_ = text.begin();
    column_.reset();
    if (kJsonParserBytesPerByte * text.size() > memory_.bytes()) memory_.resize(kJsonParserBytesPerByte * text.size());
    document_ = take(parser_.iterate(text.data(), text.size(), text.size() + kBufferPadding));
    std::ranges::fill(given_, 0);
    text.starts_with('{') ? readFields(take(document_.get_object())) : readElements(take(document_.get_array()));
    for (size_t column = 0; column < columns_.size(); ++column) {
      if (!given_[column]) rows_.omit(column);
    }
    rows_.endRows();
    return location();
  }

 private:
  void readFields(json::object object) {
    size_t previous = columns_.size();
    for (auto result : object) {
      json::field field = take(std::move(result));
      position_ = field.key().raw() - 1;
      column_ = findColumn(field, successor_[previous]);
      if (!column_) {
        if (!skip_unknown_) throw TextError(position_, matcher_.unknownColumn(key_));
        skip(field.value(), 1);
        continue;
      }
      previous = successor_[previous] = *column_;
      if (std::exchange(given_[previous], 1)) fail({ErrorCode::INCORRECT_DATA, "the key comes twice"});
      readValue(field.value(), previous);
      column_.reset();
    }
  }

  void readElements(json::array array) {
    size_t count = 0;
    for (auto result : array) {
      if (count == layout_.columns.size())
        fail({ErrorCode::INCORRECT_DATA, "the row should end after {} values", count});
      column_ = layout_.columns[count++];
      // NOLINTNEXTLINE(performance-move-const-arg): take() wants an rvalue.
      const json::value value = take(std::move(result));
      column_ ? readValue(value, *column_) : skip(value, 1);
      if (column_) given_[*std::exchange(column_, std::nullopt)] = 1;
    }
    if (count < layout_.columns.size()) {
      fail({ErrorCode::CANNOT_PARSE_INPUT_ASSERTION_FAILED, "the row ends after {} of {} values", count,
            layout_.columns.size()});
    }
  }

  /// Most objects have their keys in the order of the one before, so `likely` is tried first.
  std::optional<size_t> findColumn(json::field& field, size_t likely) {
    const std::string& name = columns_[likely].name;
    const std::string_view key(field.key().raw(), text_.end());
    if (plain_name_[likely] && key.size() > name.size() && key[name.size()] == '"' && key.starts_with(name)) {
      return likely;
    }
    key_ = take(field.unescaped_key());
    return matcher_.find(key_);
  }

  void readValue(json::value value, size_t column) {
    const std::string_view token = withoutLastSpaces(value.raw_json_token());
    if (token.starts_with('"')) {
      const std::string_view text = take(value.get_string());
      if (rows_.tryAppend(column, text)) return;
      return text.empty() ? rows_.omit(column) : rows_.failValue(column, text, position_);
    }
    const DataType& type = columns_[column].type;
    if (token == "null") return rows_.appendNull(column);
    if (type.isNumber() && type.id() != TypeId::Bool && rows_.tryAppend(column, token)) return;
    if (type.isNested()) {
      literal_.clear();
      writeLiteral(value, type, literal_);
      return rows_.append(column, literal_.view(), position_);
    }
    if (token == "{" || token == "[") return rows_.append(column, asWritten(value), position_);
    skip(value, 1);
    if (type.isNumber() && (token == "true" || token == "false")) {
      return rows_.append(column, token == "true" ? "1" : "0", position_);
    }
    if (Int32 days = 0;
        type.isDate() && parseNumber(token, days) && (type.id() == TypeId::Date32 || days == clampToDate(days))) {
      return rows_.appendValue(column, Value(days));
    }
    rows_.append(column, token, position_);
  }

  /// A String keeps any value as it is written.
  std::string_view asWritten(json::value value) {
    const std::string_view token = withoutLastSpaces(value.raw_json_token());
    skip(value, 1);
    return token == "{" || token == "[" ? withoutLastSpaces({token.begin(), location()}) : token;
  }

  /// As SQL spells a value of `type`, which is how parsers read nested values.
  void writeLiteral(json::value value, const DataType& type, TextBuffer& out) {
    const std::string_view token = withoutLastSpaces(value.raw_json_token());
    if (token == "null" || (token == "\"\"" && !type.isStringOrFixedString())) return out.append("NULL");
    if (token == "[" && (type.id() == TypeId::Array || type.id() == TypeId::Tuple)) {
      return writeElements(take(value.get_array()), type, out);
    }
    if (token == "{" && type.id() == TypeId::Map) return writeEntries(take(value.get_object()), type, out);
    if (token == "{" && !type.fieldNames().empty()) return writeFields(take(value.get_object()), type, out);
    const std::string_view text = token.starts_with('"') ? take(value.get_string()) : asWritten(value);
    if (type.isNested()) fail({ErrorCode::INCORRECT_DATA, "{} is not a valid {}", quoteExcerpt(text), type.name()});
    const bool is_bit = type.isNumber() && (token == "true" || token == "false");
    writeQuoted(is_bit ? (token == "true" ? "1" : "0") : text, out);
  }

  void writeElements(json::array array, const DataType& type, TextBuffer& out) {
    const bool is_tuple = type.id() == TypeId::Tuple;
    const std::span<const DataType> children = type.children();
    out.append(is_tuple ? '(' : '[');
    size_t count = 0;
    for (auto element : array) {
      if (count > 0) out.append(',');
      // NOLINTNEXTLINE(performance-move-const-arg): take() wants an rvalue.
      writeLiteral(take(std::move(element)), children[std::min(count++, children.size() - 1)], out);
    }
    out.append(is_tuple ? ')' : ']');
  }

  void writeEntries(json::object object, const DataType& map, TextBuffer& out) {
    out.append('{');
    for (auto result : object) {
      json::field field = take(std::move(result));
      writeQuoted(take(field.unescaped_key()), out);
      out.append(':');
      writeLiteral(field.value(), map.children()[0].children()[1], out);
      out.append(',');
    }
    out.append('}');
  }

  void writeFields(json::object object, const DataType& tuple, TextBuffer& out) {
    const std::span<const std::string> names = tuple.fieldNames();
    std::vector<TextBuffer> fields(names.size());
    for (auto result : object) {
      json::field field = take(std::move(result));
      const std::string_view key = take(field.unescaped_key());
      const size_t index = std::ranges::find(names, key) - names.begin();
      if (index == names.size()) {
        if (!skip_unknown_) fail({ErrorCode::INCORRECT_DATA, "{} has no field {}", tuple.name(), quoteExcerpt(key)});
        skip(field.value(), 1);
        continue;
      }
      if (!fields[index].view().empty()) fail({ErrorCode::INCORRECT_DATA, "the key {} comes twice", quoteExcerpt(key)});
      writeLiteral(field.value(), tuple.children()[index], fields[index]);
    }
    for (const TextBuffer& field : fields) {
      out.append(&field == fields.data() ? '(' : ',');
      out.append(field.view().empty() ? "NULL" : field.view());
    }
    out.append(')');
  }

  /// Checks a value on the way past it, which simdjson alone would not.
  void skip(json::value value, size_t depth) {
    if (depth > kMaxJsonDepth) {
      fail({ErrorCode::TOO_DEEP_RECURSION, "the JSON is nested deeper than the limit of {}", kMaxJsonDepth});
    }
    const std::string_view token = withoutLastSpaces(value.raw_json_token());
    if (token == "{") {
      for (auto field : take(value.get_object())) skip(take(std::move(field)).value(), depth + 1);
    } else if (token == "[") {
      // NOLINTNEXTLINE(performance-move-const-arg): take() wants an rvalue.
      for (auto element : take(value.get_array())) skip(take(std::move(element)), depth + 1);
    } else if (token.starts_with('"')) {
      take(value.get_raw_json_string());
    } else if (Float64 number = 0;
               token != "true" && token != "false" && token != "null" && !parseNumber(token, number)) {
      fail({ErrorCode::INCORRECT_DATA, "{} is not a JSON value", quoteExcerpt(token)});
    }
  }

  /// The start of the first token that has not been read.
  const char* location() {
    const char* next = nullptr;
    return document_.current_location().get(next) == simdjson::SUCCESS ? next : text_.end();
  }

  template <class T>
  T take(simdjson::simdjson_result<T>&& result) const {
    if (result.error()) [[unlikely]]
      failJson(result.error());
    return std::move(result).value_unsafe();
  }

  [[noreturn]] void failJson(simdjson::error_code code) const {
    fail({ErrorCode::INCORRECT_DATA, "bad JSON in {}: {}", quoteExcerpt({position_, text_.end()}),
          simdjson::error_message(code)});
  }
  [[noreturn]] void fail(const Error& cause) const {
    throw TextError(position_, cause, column_ ? columns_[*column_].name : "");
  }

  const Schema& columns_;
  const bool skip_unknown_;
  const ColumnMatcher& matcher_;
  const FieldLayout& layout_;
  RowBuilder& rows_;
  /// For each column, whether this row has given it, and whether its name needs no escapes.
  std::vector<UInt8> given_;
  std::vector<UInt8> plain_name_;
  /// For each column, the one that followed it last time; the extra entry is for the start of an object.
  std::vector<size_t> successor_;

  MemoryCharge memory_;
  json::parser parser_;
  json::document document_;
  std::string_view text_;
  TextBuffer literal_;
  // The field being read, for errors.
  const char* position_ = nullptr;
  std::string_view key_;
  std::optional<size_t> column_;
};

std::optional<std::vector<std::string>> parseStrings(std::string_view text, std::optional<std::string_view> key) {
  const MemoryCharge memory(kJsonParserBytesPerByte * text.size());
  const simdjson::padded_string padded(text);
  json::parser parser;
  std::vector<std::string> strings;
  try {
    json::document document = parser.iterate(padded);
    for (json::value element : document.get_array()) {
      const std::string_view string = key ? element[*key].get_string() : element.get_string();
      strings.emplace_back(string);
    }
  } catch (const simdjson::simdjson_error&) {
    return std::nullopt;
  }
  return strings;
}
}  // namespace

std::unique_ptr<JsonRowParser> makeJsonRowParser(const InputFile& file, const ColumnMatcher& matcher,
                                                 const FieldLayout& layout, RowBuilder& rows) {
  return std::make_unique<SimdjsonRowParser>(file, matcher, layout, rows);
}

std::optional<std::vector<std::string>> parseJsonStrings(std::string_view text) { return parseStrings(text, {}); }

std::optional<std::vector<std::string>> parseJsonMembers(std::string_view text, std::string_view key) {
  return parseStrings(text, key);
}
}  // namespace stoa
