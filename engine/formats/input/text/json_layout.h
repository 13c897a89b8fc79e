// Finds where JSON values start and end, without parsing them. All texts lie in a Buffer.
#pragma once
#include <optional>
#include <string_view>

namespace stoa {
/// With the mark that starts each value of a JSON text sequence (RFC 7464).
constexpr std::string_view kJsonSpaces = " \t\r\n\x1E";
/// What may stand between two rows.
constexpr std::string_view kJsonRowSeparators = " \t\r\n\x1E,;";
/// What simdjson allocates for each byte of its largest document: an index entry, and room to unescape strings.
constexpr size_t kJsonParserBytesPerByte = 6;

std::string_view skipAnyOf(std::string_view text, std::string_view characters);

inline std::string_view withoutLastSpaces(std::string_view text) {
  while (!text.empty() && text.back() <= ' ' && kJsonSpaces.find(text.back()) != std::string_view::npos) {
    text.remove_suffix(1);
  }
  return text;
}

/// The length of the object or array that starts `text`, or 0 if it is not closed. A string that runs into the end of
/// its line ends the value there, for the parser to refuse.
size_t measureJson(std::string_view text);

/// Some of the members of an object such as {"meta": [...], "data": [...], "rows": 2}.
struct JsonMembers {
  std::string_view meta;
  /// Starts inside the array `data`, where the walk stopped.
  std::optional<std::string_view> rows;
  /// What follows the object, if the walk reached its end.
  std::optional<std::string_view> after;
};
/// `text` starts inside an object, between two members.
JsonMembers walkMembers(std::string_view text);
}  // namespace stoa
