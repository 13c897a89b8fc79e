// Unicode's cases, normal forms and character sets, from ICU. Ill-formed bytes are kept as they are.
#include <unicode/casemap.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/ucnv.h>
#include "common/text/ascii.h"
#include "common/text/escaping.h"
#include "common/text/utf8.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/strings/code_points.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
using Text = std::string_view;

constexpr UChar32 kDropped = -1;

/// Replaces each code point by `map` of it.
void mapCodePoints(Text text, std::string& out, const auto& map) {
  while (!text.empty()) {
    const size_t length = validUtf8Length(text);
    if (length == 0) {
      out += text[0];
    } else if (const UChar32 code = map(static_cast<UChar32>(decodeUtf8(text.substr(0, length)))); code != kDropped) {
      appendUtf8(code, out);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
}

using Transform = void (*)(icu::StringPiece text, icu::ByteSink& out, UErrorCode& status);

void transform(Transform apply, Text text, std::string& out) {
  checkStringSize(text.size());
  icu::StringByteSink<std::string> sink(&out);
  UErrorCode status = U_ZERO_ERROR;
  apply({text.data(), static_cast<Int32>(text.size())}, sink, status);
  if (U_FAILURE(status))
    throw Error(ErrorCode::BAD_ARGUMENTS, "Cannot transform {}: {}", quoteExcerpt(text), u_errorName(status));
}

void toLower(icu::StringPiece text, icu::ByteSink& out, UErrorCode& status) {
  icu::CaseMap::utf8ToLower("", 0, text, out, nullptr, status);
}
void toUpper(icu::StringPiece text, icu::ByteSink& out, UErrorCode& status) {
  icu::CaseMap::utf8ToUpper("", 0, text, out, nullptr, status);
}
void foldCase(icu::StringPiece text, icu::ByteSink& out, UErrorCode& status) {
  icu::CaseMap::utf8Fold(0, text, out, nullptr, status);
}
template <auto kForm>
void normalize(icu::StringPiece text, icu::ByteSink& out, UErrorCode& status) {
  if (const icu::Normalizer2* form = kForm(status)) form->normalizeUTF8(0, text, out, nullptr, status);
}

Signature transforming(Transform apply) {
  return vectorize([apply](Text text, std::string& out) { transform(apply, text, out); });
}

void capitalizeWords(Text text, std::string& out) {
  bool in_word = false;
  mapCodePoints(text, out, [&](UChar32 code) {
    return std::exchange(in_word, u_isalnum(code)) ? u_tolower(code) : u_toupper(code);
  });
}

void removeDiacritics(Text text, std::string& out) {
  std::string decomposed;
  std::string bare;
  transform(normalize<icu::Normalizer2::getNFDInstance>, text, decomposed);
  mapCodePoints(decomposed, bare,
                [](UChar32 code) { return u_charType(code) == U_NON_SPACING_MARK ? kDropped : code; });
  transform(normalize<icu::Normalizer2::getNFCInstance>, bare, out);
}

/// ICU would look for a file of any name that it does not know.
std::string knownCharset(Text given) {
  std::string name(given);
  UErrorCode status = U_ZERO_ERROR;
  if (ucnv_countAliases(name.c_str(), &status) > 0) return name;
  throw Error(ErrorCode::CANNOT_CONVERT_CHARSET, "There is no character set {}", quoteExcerpt(given));
}

void convertCharset(Text text, Text from, Text to, std::string& out) {
  constexpr size_t kMaxGrowth = 8;
  checkStringSize(kMaxGrowth * (text.size() + 1));
  out.resize(kMaxGrowth * (text.size() + 1));
  UErrorCode status = U_ZERO_ERROR;
  const Int32 size =
      ucnv_convert(knownCharset(to).c_str(), knownCharset(from).c_str(), out.data(), static_cast<Int32>(out.size()),
                   text.empty() ? "" : text.data(), static_cast<Int32>(text.size()), &status);
  if (U_FAILURE(status))
    throw Error(ErrorCode::CANNOT_CONVERT_CHARSET, "Cannot convert from {} to {}: {}", from, to, u_errorName(status));
  out.resize(size);
}
}  // namespace

void appendEachInLowerCase(Text text, std::string& out) {
  if (std::ranges::all_of(text, isAscii)) {
    out += toLowerAscii(text);
  } else {
    mapCodePoints(text, out, u_tolower);
  }
}

void registerUnicode(FunctionRegistry& registry) {
  using icu::Normalizer2;
  registry.add("lowerUTF8", "The string in lower case.", transforming(toLower));
  registry.add("upperUTF8", "The string in upper case.", transforming(toUpper));
  registry.add("caseFoldUTF8", "The string in a form that is the same whatever its case.", transforming(foldCase));
  registry.add("initcapUTF8", "The string with each word capitalised.", vectorizeInfallible<capitalizeWords>());
  const auto add_form = [&](Text form, Transform apply) {
    registry.add(fmt::format("normalizeUTF8{}", form), fmt::format("The string in Unicode's normal form {}.", form),
                 transforming(apply));
  };
  add_form("NFC", normalize<Normalizer2::getNFCInstance>);
  add_form("NFD", normalize<Normalizer2::getNFDInstance>);
  add_form("NFKC", normalize<Normalizer2::getNFKCInstance>);
  add_form("NFKD", normalize<Normalizer2::getNFKDInstance>);
  add_form("NFKCCasefold", normalize<Normalizer2::getNFKCCasefoldInstance>);
  registry
      .add("removeDiacriticsUTF8", "The string without accents and other combining marks.",
           vectorize<removeDiacritics>())
      .alias("removeAccentsUTF8");
  registry.add("convertCharset", "The string converted from one named character set to another.",
               vectorize<convertCharset>());
}
}  // namespace stoa
