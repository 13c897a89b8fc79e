// Parses the JSON that is kept in strings, with simdjson, and writes its values back.
#include "engine/functions/json/json_value.h"
#include <algorithm>
#include "common/text/escaping.h"
#include "common/text/scalar_parsing.h"

namespace stoa {
namespace {
/// What simdjson allocates for each byte of its largest document: a padded copy, an index, a tape and the strings.
constexpr size_t kParserBytesPerByte = 15;

bool isWideInteger(std::string_view token) {
  const std::string_view digits = token.substr(token.starts_with('-') ? 1 : 0);
  if (digits.empty() || digits[0] == '0' || !std::ranges::all_of(digits, isAsciiDigit)) return false;
  Int64 as_signed = 0;
  UInt64 as_unsigned = 0;
  return !parseNumber(token, as_signed) && !parseNumber(token, as_unsigned);
}

void quoteWideIntegers(std::string_view text, TextBuffer& out) {
  bool in_string = false;
  for (TextCursor in(text); !in.atEnd();) {
    const auto is_in_token = [](char byte) {
      return isAsciiAlphanumeric(byte) || byte == '-' || byte == '+' || byte == '.';
    };
    const std::string_view token = in.takeWhile(is_in_token);
    const std::string_view quote = !in_string && isWideInteger(token) ? "\"" : "";
    for (const std::string_view piece : {quote, token, quote}) out.append(piece);
    if (in.peek() == '"') in_string = !in_string;
    out.append(in.take(in.peek() == '\\' ? 2 : 1));
  }
}

template <class Items, class WriteItem>
void writeItems(const Items& items, std::string_view brackets, TextBuffer& out, const WriteItem& write) {
  out.append(brackets[0]);
  std::string_view separator;
  for (const auto item : items) {
    out.append(std::exchange(separator, ","));
    write(item);
  }
  out.append(brackets[1]);
}
}  // namespace

simdjson::error_code JsonParser::tryParse(std::string_view text, JsonValue& root) {
  if (text.empty()) return simdjson::EMPTY;
  if (text.size() * kParserBytesPerByte > charge_.bytes()) charge_.resize(text.size() * kParserBytesPerByte);
  return parser_.parse(text.data(), text.size()).get(root);
}

MaybeJson JsonParser::parse(std::string_view text) {
  JsonValue root;
  simdjson::error_code error = tryParse(text, root);
  if (error == simdjson::SUCCESS) return root;
  // simdjson refuses a whole document for one such number, with a code that depends on its version.
  constexpr size_t kWideDigits = 19;
  if (std::ranges::search_n(text, kWideDigits, true, {}, isAsciiDigit).empty()) return std::nullopt;
  TextBuffer quoted;
  quoteWideIntegers(text, quoted);
  error = tryParse(quoted.view(), root);
  return error == simdjson::SUCCESS ? MaybeJson(root) : std::nullopt;
}

std::optional<simdjson::dom::array> asArray(MaybeJson value) {
  return value && value->is_array() ? std::optional(value->get_array().value_unsafe()) : std::nullopt;
}

std::optional<simdjson::dom::object> asObject(MaybeJson value) {
  return value && value->is_object() ? std::optional(value->get_object().value_unsafe()) : std::nullopt;
}

size_t sizeOf(JsonValue value) {
  size_t size = 0;  // simdjson's own count stops at 2^24.
  const auto count = [&](const auto& items) {
    for (auto item = items.begin(); item != items.end(); ++item) ++size;
  };
  if (const auto array = asArray(value)) count(*array);
  if (const auto object = asObject(value)) count(*object);
  return size;
}

void writeJson(JsonValue value, TextBuffer& out, FloatWriter write_float) {
  if (const auto array = asArray(value)) {
    writeItems(*array, "[]", out, [&](JsonValue element) { writeJson(element, out, write_float); });
  } else if (const auto object = asObject(value)) {
    writeItems(*object, "{}", out, [&](simdjson::dom::key_value_pair member) {
      writeJsonString(member.key, out, false);
      out.append(':');
      writeJson(member.value, out, write_float);
    });
  } else if (value.is_string()) {
    writeJsonString(value.get_string().value_unsafe(), out, false);
  } else if (value.is_number()) {
    out.appendWith(kMaxScalarBytes, [&](char* start) {
      if (value.type() == JsonKind::DOUBLE) return write_float(value.get_double().value_unsafe(), start);
      if (value.type() == JsonKind::INT64) return writeNumber(value.get_int64().value_unsafe(), start);
      return writeNumber(value.get_uint64().value_unsafe(), start);
    });
  } else {
    out.append(value.is_null() ? "null" : (value.get_bool().value_unsafe() ? "true" : "false"));
  }
}
}  // namespace stoa
