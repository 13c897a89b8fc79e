// Pieces of strings. None of these copies a byte.
#include "common/simd/string_search.h"
#include "common/text/ascii.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/strings/code_points.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
using Text = std::string_view;

/// A negative offset counts from the end, and a negative length leaves that much off the end.
Text substring(Units units, Text text, Int64 offset, Int64 length) {
  if (offset == 0) return {};
  if (offset > 0 && length >= 0) return units.prefix(units.withoutPrefix(text, offset - 1), length);
  const Int128 size = units.count(text);
  const Int128 start = offset > 0 ? offset - 1 : size + offset;
  const Int128 end = std::clamp<Int128>(length >= 0 ? start + length : size + length, 0, size);
  return units.withoutPrefix(units.prefix(text, end), std::clamp<Int128>(start, 0, size));
}

Signature slicing(Units units) {
  const auto slice = [units](Text text, Int64 offset, Int64 length) noexcept {
    return substring(units, text, offset, length);
  };
  return vectorize(slice).withDefault(Value(INT64_MAX));
}

Signature leftPart(Units units) {
  return vectorize([units](Text text, Int64 length) noexcept { return substring(units, text, 1, length); });
}

Signature rightPart(Units units) {
  return vectorize([units](Text text, Int64 length) noexcept {
    const size_t size = units.count(text);
    return units.withoutPrefix(text, length < 0 ? -static_cast<UInt64>(length) : size - std::min<size_t>(size, length));
  });
}

Signature trimming(bool start, bool end) {
  const auto trim = [=](Text text, Text unwanted) noexcept {
    if (start) text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
    return end ? text.substr(0, text.find_last_not_of(unwanted) + 1) : text;
  };
  return vectorize(trim).withDefault(Value(" "));
}

Text substringIndex(Text text, Text delimiter, Int64 count) {
  if (kCodePoints.count(delimiter) != 1) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The delimiter of function substringIndex must be a single character");
  }
  if (count == 0) return {};
  for (size_t from = 0; count > 0; from += delimiter.size()) {
    from = text.find(delimiter, from);
    if (from == Text::npos || --count == 0) return text.substr(0, from);
  }
  for (size_t before = text.size(); true;) {
    before = text.substr(0, before).rfind(delimiter);
    if (before == Text::npos) return text;
    if (++count == 0) return text.substr(before + delimiter.size());
  }
}

/// A `limit` above zero is the most pieces to give.
bool hasRoom(const StringPieces& pieces, Int64 limit) {
  return limit <= 0 || pieces.size() < static_cast<size_t>(limit);
}

/// An empty separator splits into bytes.
void splitByString(Text separator, Text text, Int64 limit, StringPieces& pieces) noexcept {
  const SubstringSearch search(separator);
  while (hasRoom(pieces, limit) && !(separator.empty() && text.empty())) {
    const size_t end = separator.empty() ? 1 : separator.size() == 1 ? text.find(separator[0]) : search.find(text);
    pieces.add(text.substr(0, end));
    if (end == Text::npos) return;
    text.remove_prefix(end + separator.size());
  }
}

BoundFunction bindSplitByChar(Call& call) {
  BoundFunction function = vectorize<splitByString>().withDefault(Value(0))(call);
  if (call.constantString(0).size() == 1) return function;
  throw Error(ErrorCode::BAD_ARGUMENTS, "The separator of function splitByChar must be one byte: try splitByString");
}

/// Gives the runs of bytes that pass `in_token`.
Signature tokenizer(bool (*in_token)(char)) {
  const auto split = [in_token](Text text, Int64 limit, StringPieces& pieces) noexcept {
    for (const char* end = text.begin(); hasRoom(pieces, limit);) {
      const char* start = std::find_if(end, text.end(), in_token);
      if (start == text.end()) return;
      end = std::find_if_not(start, text.end(), in_token);
      pieces.add({start, end});
    }
  };
  return vectorize(split).withDefault(Value(0));
}
}  // namespace

void registerSubstrings(FunctionRegistry& registry) {
  registry
      .add("substring", "The bytes from a position, counted from 1 or back from -1, optionally up to a length.",
           slicing(kBytes))
      .anyCase()
      .alias("substr")
      .anyCase()
      .alias("mid")
      .anyCase()
      .alias("byteSlice")
      .anyCase();
  registry.add("substringUTF8", "substring, counting code points.", slicing(kCodePoints));
  registry.add("left", "The first n bytes, or all but the last -n.", leftPart(kBytes)).anyCase();
  registry.add("right", "The last n bytes, or all but the first -n.", rightPart(kBytes)).anyCase();
  registry.add("leftUTF8", "left, counting code points.", leftPart(kCodePoints));
  registry.add("rightUTF8", "right, counting code points.", rightPart(kCodePoints));
  registry.add("trimBoth", "The string without spaces, or the given bytes, at its ends.", trimming(true, true))
      .alias("trim")
      .anyCase();
  registry.add("trimLeft", "The string without spaces, or the given bytes, at its start.", trimming(true, false))
      .alias("ltrim")
      .anyCase();
  registry.add("trimRight", "The string without spaces, or the given bytes, at its end.", trimming(false, true))
      .alias("rtrim")
      .anyCase();
  registry
      .add("substringIndex", "What precedes the nth delimiter, or follows the -nth from the end.",
           vectorize<substringIndex>())
      .alias("SUBSTRING_INDEX")
      .anyCase()
      .alias("substringIndexUTF8");
  registry.add("splitByChar", "The pieces of the second string between occurrences of one byte.", bindSplitByChar);
  registry.add("splitByString", "The pieces of the second string between occurrences of the first.",
               vectorize<splitByString>().withDefault(Value(0)));
  registry.add("splitByWhitespace", "The words between white space.",
               tokenizer([](char byte) { return !isAsciiSpace(byte); }));
  registry.add("splitByNonAlpha", "The words between white space and ASCII punctuation.",
               tokenizer([](char byte) { return isAsciiAlphanumeric(byte) || !isAscii(byte); }));
  registry.add("alphaTokens", "The runs of ASCII letters.", tokenizer(isAsciiLetter)).alias("splitByAlpha");
}
}  // namespace stoa
