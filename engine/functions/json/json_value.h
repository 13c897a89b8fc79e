// Parses the JSON that is kept in strings, with simdjson, and writes its values back.
#pragma once
#include <simdjson.h>
#include <optional>
#include "common/text/scalar_writing.h"
#include "common/text/text_buffer.h"

namespace stoa {
using JsonValue = simdjson::dom::element;
using JsonKind = simdjson::dom::element_type;
/// Nothing for a value that is missing, or lies in a malformed document.
using MaybeJson = std::optional<JsonValue>;

class JsonParser {
 public:
  /// The value lasts until the next call. An integer of over 64 bits becomes a string.
  MaybeJson parse(std::string_view text);

 private:
  simdjson::error_code tryParse(std::string_view text, JsonValue& root);

  simdjson::dom::parser parser_;
  MemoryCharge charge_;
};

/// Empty for a value of another kind.
std::optional<simdjson::dom::array> asArray(MaybeJson value);
std::optional<simdjson::dom::object> asObject(MaybeJson value);
/// An array's elements or an object's members; 0 for anything else.
size_t sizeOf(JsonValue value);

using FloatWriter = char* (*)(Float64 value, char* out);
/// Without spaces.
void writeJson(JsonValue value, TextBuffer& out, FloatWriter write_float = writeNumber);
}  // namespace stoa
