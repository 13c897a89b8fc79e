// Unicode's cases, from the C library's tables.
#include "engine/functions/strings/code_points.h"
#include <clocale>
#include <cwctype>
#include "common/error.h"
#include "common/text/ascii.h"
#include "common/text/utf8.h"

namespace stoa {
namespace {
locale_t unicodeLocale() {
  static auto* const locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (!locale) throw Error(ErrorCode::SYSTEM_ERROR, "Changing the case of UTF-8 text needs the C.UTF-8 locale");
  return locale;
}

void appendInCase(std::string_view text, bool upper, std::string& out) {
  while (!text.empty()) {
    const size_t length = isAscii(text[0]) ? 1 : std::max<size_t>(validUtf8Length(text), 1);
    if (length == 1) {
      out += upper ? toUpperAscii(text[0]) : toLowerAscii(text[0]);
    } else {
      appendUtf8((upper ? towupper_l : towlower_l)(decodeUtf8(text.substr(0, length)), unicodeLocale()), out);
    }
    text.remove_prefix(length);
  }
}
}  // namespace

void appendLowerUtf8(std::string_view text, std::string& out) { appendInCase(text, false, out); }
void appendUpperUtf8(std::string_view text, std::string& out) { appendInCase(text, true, out); }
}  // namespace stoa
