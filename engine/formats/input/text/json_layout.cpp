// Minds only strings and brackets.
#include "engine/formats/input/text/json_layout.h"
#include "engine/formats/input/text/byte_finder.h"

namespace stoa {
namespace {
/// Of any value; 0 if it may go on.
size_t measureValue(std::string_view text) {
  if (text.starts_with('{') || text.starts_with('[')) return measureJson(text);
  if (!text.starts_with('"')) return std::min(text.find_first_of(",}"), text.size());
  for (size_t index = 1; index < text.size(); index += text[index] == '\\' ? 2 : 1) {
    if (text[index] == '"') return index + 1;
  }
  return 0;
}
}  // namespace

std::string_view skipAnyOf(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

size_t measureJson(std::string_view text) {
  const char opening = text[0];
  const char closing = opening == '{' ? '}' : ']';
  ByteFinder<5> finder(text, {'"', '\\', opening, closing, '\n'});
  size_t depth = 0;
  bool quoted = false;
  for (const char* at = text.begin(); at != text.end(); at = finder.find(std::min(at + 1, text.end()))) {
    if (*at == '"') {
      quoted = !quoted;
    } else if (quoted) {
      if (*at == '\n') return at - text.begin();
      if (*at == '\\') ++at;
    } else if (*at == opening) {
      ++depth;
    } else if (*at == closing && --depth == 0) {
      return at + 1 - text.begin();
    }
  }
  return 0;
}

JsonMembers walkMembers(std::string_view text) {
  JsonMembers members;
  while ((text = skipAnyOf(text, " \t\r\n,")).starts_with('"')) {
    const std::string_view key = text.substr(0, measureValue(text));
    text = skipAnyOf(text.substr(key.size()), " \t\r\n:");
    if (key == "\"data\"" && text.starts_with('[')) {
      members.rows = text.substr(1);
      return members;
    }
    const std::string_view value = text.substr(0, measureValue(text));
    if (value.empty()) return members;
    if (key == "\"meta\"") members.meta = value;
    text.remove_prefix(value.size());
  }
  if (text.starts_with('}')) members.after = text.substr(1);
  return members;
}
}  // namespace stoa
