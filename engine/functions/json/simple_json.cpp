// JSON without a parser: toJSONString, and the simpleJSON functions, which look for `"name":` and read what follows.
#include <charconv>
#include "common/text/column_writer.h"
#include "common/text/scalar_parsing.h"
#include "common/text/utf8.h"
#include "engine/context/settings.h"
#include "engine/functions/casts/conversion.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
/// All the text after the first `"name":`.
std::optional<std::string_view> afterName(std::string_view json, std::string_view name) {
  for (size_t at = json.find(name, 1); at != std::string_view::npos; at = json.find(name, at + 1)) {
    const std::string_view rest = json.substr(at + name.size());
    if (json[at - 1] == '"' && rest.starts_with("\":")) return rest.substr(2);
  }
  return std::nullopt;
}

TextCursor valueOf(std::string_view json, std::string_view name) {
  return TextCursor(afterName(json, name).value_or(""));
}

/// As much of a number as there is, in quotes or not.
template <class T>
T extractNumber(std::string_view json, std::string_view name) noexcept {
  TextCursor in = valueOf(json, name);
  in.skip('"');
  in.skip('+');
  T number = 0;
  std::from_chars(in.rest().data(), in.rest().data() + in.rest().size(), number);
  return number;
}

/// Up to the comma or brace that ends the value; '' if there is none.
std::string_view extractRaw(std::string_view json, std::string_view name) noexcept {
  const std::string_view text = valueOf(json, name).rest();
  size_t depth = 0;
  bool in_string = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (byte == '"') in_string = !in_string;
    if (in_string) {
      at += byte == '\\';
    } else if (depth == 0 && (byte == ',' || byte == '}')) {
      return text.substr(0, at);
    } else if (byte == '[' || byte == '{') {
      ++depth;
    } else if (depth > 0 && (byte == ']' || byte == '}')) {
      --depth;
    }
  }
  return {};
}

bool takeCodeUnit(TextCursor& in, UInt32& unit) {
  const std::string_view digits = in.take(4);
  return digits.size() == 4 && std::from_chars(digits.data(), digits.data() + 4, unit, 16).ptr == digits.data() + 4;
}

/// What follows a backslash.
bool takeEscape(TextCursor& in, std::string& out) {
  constexpr std::string_view kLetters = "bfnrt";
  if (in.atEnd()) return false;
  const char letter = in.take(1)[0];
  if (letter != 'u') {
    const size_t known = kLetters.find(letter);
    out += known == std::string_view::npos ? letter : "\b\f\n\r\t"[known];
    return true;
  }
  UInt32 code = 0;
  if (!takeCodeUnit(in, code)) return false;
  if (code >> 10 == 0xD800 >> 10) {
    UInt32 low = 0;
    if (in.take(2) != "\\u" || !takeCodeUnit(in, low) || low >> 10 != 0xDC00 >> 10) return false;
    code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
  }
  appendUtf8(code, out);
  return true;
}

void extractString(std::string_view json, std::string_view name, std::string& out) {
  TextCursor in = valueOf(json, name);
  for (bool valid = in.skip('"'); valid; valid = in.skip('\\') && takeEscape(in, out)) {
    out += in.takeWhile([](char byte) { return byte != '"' && byte != '\\'; });
    if (in.skip('"')) return;
  }
  out.clear();
}

BoundFunction bindToJsonString(Call& call) {
  call.expectCount(1);
  TextOptions options = call.context().settings ? call.context().settings->format.text : TextOptions();
  options.time_zone = call.context().time_zone;
  return bindWriting(call.type(0), TextStyle::Json, options);
}
}  // namespace

void registerSimpleJson(FunctionRegistry& registry) {
  const auto add = [&](std::string_view suffix, std::string_view help, const Signature& signature) {
    registry.add(fmt::format("simpleJSON{}", suffix), help, signature).alias(fmt::format("visitParam{}", suffix));
  };
  add("Has", "Whether a text has \"name\": in it. The simpleJSON functions allow no spaces around the colon.",
      vectorize([](std::string_view json, std::string_view name) noexcept -> UInt8 {
        return afterName(json, name).has_value();
      }));
  add("ExtractBool", "Whether true follows the first \"name\":.",
      vectorize([](std::string_view json, std::string_view name) noexcept -> UInt8 {
        return valueOf(json, name).rest().starts_with("true");
      }));
  add("ExtractInt", "The Int64 after the first \"name\":, or 0.", vectorize<extractNumber<Int64>>());
  add("ExtractUInt", "The UInt64 after the first \"name\":, or 0.", vectorize<extractNumber<UInt64>>());
  add("ExtractFloat", "The Float64 after the first \"name\":, or 0.", vectorize<extractNumber<Float64>>());
  add("ExtractString", "The string after the first \"name\":, or ''.", vectorizeInfallible<extractString>());
  add("ExtractRaw", "The value after the first \"name\":, as it is written.", vectorize<extractRaw>());
  registry.add("toJSONString", "A value of any type as JSON.", bindToJsonString);
}
}  // namespace stoa
