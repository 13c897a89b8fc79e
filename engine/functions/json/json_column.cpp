// Builds a column of any type from JSON values.
#include "engine/functions/json/json_column.h"
#include <algorithm>
#include <cmath>
#include "common/text/column_parser.h"
#include "common/text/scalar_parsing.h"
#include "common/vectors/string_builder.h"
#include "common/vectors/vector_ops.h"
#include "engine/functions/function.h"

namespace stoa {
namespace {
std::optional<Float64> asFloat(JsonValue value) {
  if (value.is_number()) return value.get_double().value_unsafe();
  if (value.is_bool()) return value.get_bool().value_unsafe();
  Float64 number = 0;
  if (value.is_string() && parseNumber(value.get_string().value_unsafe(), number)) return number;
  return std::nullopt;
}

/// A fraction is cut off, but only from a number within the type's range.
template <class T>
std::optional<UInt64> asInteger(JsonValue value) {
  const auto if_fits = [](auto number) {
    return std::in_range<T>(number) ? std::optional<UInt64>(number) : std::nullopt;
  };
  if (value.type() == JsonKind::INT64) return if_fits(value.get_int64().value_unsafe());
  if (value.type() == JsonKind::UINT64) return if_fits(value.get_uint64().value_unsafe());
  T parsed = 0;
  if (value.is_string() && parseNumber(value.get_string().value_unsafe(), parsed)) return parsed;
  const Float64 number = asFloat(value).value_or(NAN);
  const bool fits = number >= std::numeric_limits<T>::min() && number < std::ldexp(1, std::numeric_limits<T>::digits);
  return fits ? std::optional<UInt64>(static_cast<T>(number)) : std::nullopt;
}

std::optional<UInt64> asBool(JsonValue value) {
  const std::optional<UInt64> number = asInteger<UInt8>(value);
  return number ? std::optional<UInt64>(*number != 0) : std::nullopt;
}

/// Collects numbers as `Wide`, and narrows them at the end.
template <class Wide>
class NumberColumn final : public JsonColumn {
 public:
  using Read = std::function<std::optional<Wide>(JsonValue)>;
  NumberColumn(PhysicalType type, Read read) : type_(type), read_(std::move(read)) {}

  bool add(MaybeJson value) override {
    const std::optional<Wide> number = value ? read_(*value) : std::nullopt;
    numbers_.append(number.value_or(0));
    return number.has_value();
  }
  Vector finish() override {
    return dispatchNumber(type_, [&]<class T> {
      Buffer<T> narrow(numbers_.size());
      std::ranges::copy(numbers_, narrow.begin());
      return Vector::flat(std::move(narrow));
    });
  }

 private:
  PhysicalType type_;
  Read read_;
  Buffer<Wide> numbers_;
};

/// Reads a value from its text: a string's own, or the JSON of anything else.
class ParsedColumn final : public JsonColumn {
 public:
  ParsedColumn(DataType type, const TextOptions& options)
      : type_(std::move(type)), parser_(makeColumnParser(type_, options)) {}

  bool add(MaybeJson value) override {
    if (value && suits(*value) && parser_->append(textOf(*value))) return true;
    parser_->appendDefault();
    return false;
  }
  Vector finish() override { return parser_->finish(); }

 private:
  bool suits(JsonValue value) const {
    if (type_.isStringOrFixedString()) return !value.is_null();
    return value.is_string() || (value.is_number() && (type_.isDecimal() || type_.isTime())) ||
           (value.is_int64() && type_.isEnum());
  }
  std::string_view textOf(JsonValue value) {
    if (value.is_string()) return value.get_string().value_unsafe();
    text_.clear();
    writeJson(value, text_);
    return type_.id() == TypeId::DateTime ? text_.view().substr(0, text_.view().find('.')) : text_.view();
  }

  DataType type_;
  std::unique_ptr<ColumnParser> parser_;
  TextBuffer text_;
};

class RawColumn final : public JsonColumn {
 public:
  bool add(MaybeJson value) override {
    text_.clear();
    if (value) writeJson(*value, text_);
    strings_.append(text_.view());
    return value.has_value();
  }
  Vector finish() override { return std::move(strings_).finish(); }

 private:
  StringBuilder strings_;
  TextBuffer text_;
};

class NullableColumn final : public JsonColumn {
 public:
  explicit NullableColumn(JsonColumnPtr values) : values_(std::move(values)) {}

  bool add(MaybeJson value) override {
    const bool added = values_->add(value);
    nulls_.append(!added);
    return added || (value && value->is_null());
  }
  Vector finish() override { return values_->finish().withNulls(Vector::flat(std::move(nulls_))); }

 private:
  JsonColumnPtr values_;
  Buffer<UInt8> nulls_;
};

/// Lists of some of the rows of another column.
class ListMaker {
 public:
  /// For each row of that column in turn.
  void addElement(bool keep) {
    if (keep) kept_.append(elements_);
    checkElementCount(++elements_);
  }
  void endList(bool keep) {
    if (!keep) kept_.resize(start_);
    lists_.append({start_, static_cast<UInt32>(kept_.size() - start_)});
    start_ = kept_.size();
  }
  Vector finish(const Vector& elements) {
    return Vector::list(std::move(lists_), kept_.size() == elements_ ? elements : gather(elements, kept_));
  }

 private:
  Buffer<ListRef> lists_;
  Selection kept_;
  UInt32 start_ = 0;
  UInt32 elements_ = 0;
};

/// Elements that do not suit become defaults, unless none suits.
class ArrayColumn final : public JsonColumn {
 public:
  explicit ArrayColumn(JsonColumnPtr elements) : elements_(std::move(elements)) {}

  bool add(MaybeJson value) override {
    bool suits = false;
    if (const auto array = asArray(value)) {
      suits = array->size() == 0;
      for (const JsonValue element : *array) {
        suits |= elements_->add(element);
        lists_.addElement(true);
      }
    }
    lists_.endList(suits);
    return suits;
  }
  Vector finish() override { return lists_.finish(elements_->finish()); }

 private:
  JsonColumnPtr elements_;
  ListMaker lists_;
};

class MembersColumn final : public JsonColumn {
 public:
  enum class Unsuited : UInt8 { LeftOut, Default };
  MembersColumn(JsonColumnPtr values, Unsuited unsuited) : values_(std::move(values)), unsuited_(unsuited) {}

  bool add(MaybeJson value) override {
    const auto object = asObject(value);
    if (object) {
      for (const simdjson::dom::key_value_pair member : *object) {
        keys_.append(member.key);
        lists_.addElement(values_->add(member.value) || unsuited_ == Unsuited::Default);
      }
    }
    lists_.endList(true);
    return object.has_value();
  }
  Vector finish() override {
    const size_t count = keys_.size();
    return lists_.finish(Vector::structure({std::move(keys_).finish(), values_->finish()}, count));
  }

 private:
  StringBuilder keys_;
  JsonColumnPtr values_;
  Unsuited unsuited_;
  ListMaker lists_;
};

/// Named fields take an object's members by name. Otherwise members and elements go by position.
class TupleColumn final : public JsonColumn {
 public:
  TupleColumn(DataType type, const TextOptions& options) : type_(std::move(type)) {
    for (const DataType& field : type_.children()) fields_.push_back(makeJsonColumn(field, options));
  }

  bool add(MaybeJson value) override {
    found_.clear();
    if (const auto array = asArray(value)) {
      for (auto item = array->begin(); item != array->end() && !isFull(); ++item) found_.emplace_back(*item);
    } else if (const auto object = asObject(value)) {
      for (const std::string& name : type_.fieldNames()) {
        JsonValue member;
        found_.push_back(object->at_key(name).get(member) == simdjson::SUCCESS ? MaybeJson(member) : std::nullopt);
      }
      for (auto item = object->begin(); item != object->end() && !isFull(); ++item) found_.emplace_back(item.value());
    }
    found_.resize(fields_.size());
    bool suits = false;
    for (size_t i = 0; i < fields_.size(); ++i) suits |= fields_[i]->add(found_[i]);
    ++rows_;
    return suits;
  }
  Vector finish() override {
    std::vector<Vector> fields(fields_.size());
    std::ranges::transform(fields_, fields.begin(), &JsonColumn::finish);
    return Vector::structure(std::move(fields), rows_);
  }

 private:
  bool isFull() const { return found_.size() == fields_.size(); }

  DataType type_;
  std::vector<JsonColumnPtr> fields_;
  std::vector<MaybeJson> found_;
  size_t rows_ = 0;
};

JsonColumnPtr makeMapColumn(const DataType& type, const TextOptions& options) {
  const std::span<const DataType> entry = type.children()[0].children();
  if (!entry[0].isString()) {
    throw Error(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "JSON cannot be read as {}: its keys are strings", type.name());
  }
  return std::make_unique<MembersColumn>(makeJsonColumn(entry[1], options), MembersColumn::Unsuited::Default);
}
}  // namespace

JsonColumnPtr makeJsonColumn(const DataType& type, const TextOptions& options) {
  if (type.isNullable()) return std::make_unique<NullableColumn>(makeJsonColumn(type.plain(), options));
  if (type.id() == TypeId::Array) return makeArrayColumn(makeJsonColumn(type.children()[0], options));
  if (type.id() == TypeId::Tuple) return std::make_unique<TupleColumn>(type, options);
  if (type.id() == TypeId::Map) return makeMapColumn(type, options);
  if (type.isFloat()) return std::make_unique<NumberColumn<Float64>>(type.physical(), asFloat);
  if (!type.isInteger()) return std::make_unique<ParsedColumn>(type.plain(), options);
  const auto read = dispatchInteger(type.physical(), []<class T> { return asInteger<T>; });
  return std::make_unique<NumberColumn<UInt64>>(type.physical(), type.id() == TypeId::Bool ? asBool : read);
}

JsonColumnPtr makeRawColumn() { return std::make_unique<RawColumn>(); }

JsonColumnPtr makeArrayColumn(JsonColumnPtr elements) { return std::make_unique<ArrayColumn>(std::move(elements)); }

JsonColumnPtr makeMembersColumn(JsonColumnPtr values) {
  return std::make_unique<MembersColumn>(std::move(values), MembersColumn::Unsuited::LeftOut);
}

JsonColumnPtr makeMeasureColumn(PhysicalType type, UInt64 (*measure)(JsonValue)) {
  return std::make_unique<NumberColumn<UInt64>>(type, measure);
}
}  // namespace stoa
