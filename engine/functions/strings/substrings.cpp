// Pieces of strings. None of these copies a byte.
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
  return vectorize(slice).withDefault(Value(INT64_MAX)).takingEnums().takingFloats();
}

Signature leftPart(Units units) {
  return vectorize([units](Text text, Int64 length) noexcept { return substring(units, text, 1, length); })
      .takingFloats();
}

Signature rightPart(Units units) {
  return vectorize([units](Text text, Int64 length) noexcept {
           const size_t size = units.count(text);
           return units.withoutPrefix(
               text, length < 0 ? -static_cast<UInt64>(length) : size - std::min<size_t>(size, length));
         })
      .takingFloats();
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
  registry.add("firstLine", "What precedes the first line break.",
               vectorize([](Text text) noexcept { return text.substr(0, text.find_first_of("\r\n")); }));
  registry.add("basename", "What follows the last slash or backslash.",
               vectorize([](Text path) noexcept { return path.substr(path.find_last_of("/\\") + 1); }));
}
}  // namespace stoa
