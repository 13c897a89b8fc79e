// Reads JSON objects into rows. Numbers are read from their text, as in every other format, so none loses digits.
#include "engine/formats/input/text/json_row_parser.h"
#include <simdjson.h>
#include "common/text/escaping.h"
#include "common/text/scalar_parsing.h"
#include "engine/formats/input/text/text_error.h"

namespace stoa {
namespace {
namespace json = simdjson::ondemand;
static_assert(simdjson::SIMDJSON_PADDING <= kBufferPadding);

/// What simdjson allocates for each byte of its largest document: an index entry, and room to unescape strings.
constexpr size_t kParserBytesPerByte = 6;

std::string_view trimEnd(std::string_view text) {
  while (!text.empty() && text.back() <= ' ' && kJsonSpaces.find(text.back()) != std::string_view::npos) {
    text.remove_suffix(1);
  }
  return text;
}

class SimdjsonRowParser final : public JsonRowParser {
 public:
  SimdjsonRowParser(const InputFile& file, const ColumnMatcher& matcher, RowBuilder& rows)
      : columns_(file.target->columns),
        skip_unknown_(file.options.input.skip_unknown_fields),
        matcher_(matcher),
        rows_(rows),
        given_(columns_.size()),
        successor_(columns_.size() + 1) {
    for (const NamedType& column : columns_) {
      plain_name_.push_back(column.name.find_first_of("\"\\") == std::string::npos ? 1 : 0);
    }
  }

  const char* parseObject(std::string_view text) override {
    text_ = text;
    position_ = text.begin();
    column_.reset();
    if (kParserBytesPerByte * text.size() > memory_.bytes()) memory_.resize(kParserBytesPerByte * text.size());
    document_ = take(parser_.iterate(text.data(), text.size(), text.size() + kBufferPadding));
    readFields(take(document_.get_object()));
    for (size_t column = 0; column < columns_.size(); ++column) {
      if (!std::exchange(given_[column], 0)) rows_.omit(column);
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
    const std::string_view token = trimEnd(value.raw_json_token());
    if (token.starts_with('"')) {
      const std::string_view text = take(value.get_string());
      if (rows_.tryAppend(column, text)) return;
      return text.empty() ? rows_.omit(column) : rows_.failValue(column, text, position_);
    }
    const DataType& type = columns_[column].type;
    if (type.isNumber() && type.id() != TypeId::Bool && rows_.tryAppend(column, token)) return;
    if (token == "null") return rows_.appendNull(column);
    skip(value, 1);
    if (token == "{" || token == "[") return appendNested(column, trimEnd({token.begin(), location()}));
    if (type.isNumber() && (token == "true" || token == "false")) {
      return rows_.append(column, token == "true" ? "1" : "0", position_);
    }
    if (Int32 days = 0;
        type.isDate() && parseNumber(token, days) && (type.id() == TypeId::Date32 || days == clampToDate(days))) {
      return rows_.appendValue(column, Value(days));
    }
    rows_.append(column, token, position_);
  }

  /// A String keeps an object or an array as it is written.
  void appendNested(size_t column, std::string_view text) {
    const DataType& type = columns_[column].type;
    if (type.isNested()) fail({ErrorCode::NOT_IMPLEMENTED, "reading {} from JSON is not supported", type.name()});
    rows_.append(column, text, position_);
  }

  /// Checks a value on the way past it, which simdjson alone would not.
  void skip(json::value value, size_t depth) {
    if (depth > kMaxJsonDepth) {
      fail({ErrorCode::TOO_DEEP_RECURSION, "the JSON is nested deeper than the limit of {}", kMaxJsonDepth});
    }
    const std::string_view token = trimEnd(value.raw_json_token());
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
  // The field being read, for errors.
  const char* position_ = nullptr;
  std::string_view key_;
  std::optional<size_t> column_;
};
}  // namespace

std::unique_ptr<JsonRowParser> makeJsonRowParser(const InputFile& file, const ColumnMatcher& matcher,
                                                 RowBuilder& rows) {
  return std::make_unique<SimdjsonRowParser>(file, matcher, rows);
}
}  // namespace stoa
