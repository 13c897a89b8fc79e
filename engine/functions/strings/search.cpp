// Finding and replacing plain text in strings.
#include "common/simd/string_search.h"
#include "common/text/ascii.h"
#include "engine/expressions/masks.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/strings/code_points.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
using Text = std::string_view;

/// What a function makes of a text that may hold its needle. `start` counts from 1.
using Measure = UInt64 (*)(const SubstringSearch& search, Text text, Int64 start);

/// A function of a text, a needle and a position to start at, that gives 0 for a text without the needle.
Signature searching(Measure measure, bool any_case) {
  const auto kernel = [=](Vectors arguments, size_t rows) {
    const Reader<Text> texts(arguments[0]);
    const Reader<Text> needles(arguments[1]);
    const Reader<Int64> starts(arguments[2]);
    SubstringSearch search(needles[0], any_case);
    Mask candidates(rows, 1);
    if (arguments[0].isFlat() && arguments[1].isConstant())
      search.markContaining(arguments[0].span<Text>(), candidates.data());
    Buffer<UInt64> results(rows, 0);
    for (const UInt32 row : selectMarked(candidates)) {
      if (arguments[1].isFlat()) search = SubstringSearch(needles[row], any_case);
      results[row] = measure(search, texts[row], starts[row]);
    }
    return Vector::flat(std::move(results));
  };
  return {{PhysicalType::String, PhysicalType::String, PhysicalType::Int64}, {TypeId::UInt64, kernel}, {Value(1)}};
}

template <Units kUnits>
UInt64 position(const SubstringSearch& search, Text text, Int64 start) {
  const size_t skipped = std::max<Int64>(start, 1) - 1;
  if (skipped > 0 && skipped > kUnits.count(text)) return 0;
  text = kUnits.withoutPrefix(text, skipped);
  const size_t found = search.find(text);
  return found == Text::npos ? 0 : skipped + kUnits.count(text.substr(0, found)) + 1;
}

UInt64 countOccurrences(const SubstringSearch& search, Text text, Int64 start) {
  text = kBytes.withoutPrefix(text, std::max<Int64>(start, 1) - 1);
  UInt64 count = 0;
  for (; !search.needle.empty(); ++count) {
    const size_t found = search.find(text);
    if (found == Text::npos) break;
    text.remove_prefix(found + search.needle.size());
  }
  return count;
}

bool isTokenByte(char byte) { return isAsciiAlphanumeric(byte) || !isAscii(byte); }

UInt64 containsToken(const SubstringSearch& search, Text text, Int64 /*start*/) {
  for (size_t from = 0; !search.needle.empty();) {
    const size_t found = search.find(text.substr(from));
    if (found == Text::npos) break;
    const size_t start = from + found;
    from = start + search.needle.size();
    if ((start == 0 || !isTokenByte(text[start - 1])) && (from == text.size() || !isTokenByte(text[from]))) return 1;
  }
  return 0;
}

FunctionBinder tokenBinder(bool any_case) {
  return [any_case](Call& call) -> BoundFunction {
    call.expectCount(2);
    Kernel search = searching(containsToken, any_case)(call).kernel;
    if (!std::ranges::all_of(call.constantString(1), isTokenByte)) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "The token of function {} must not hold spaces or punctuation",
                  call.name());
    }
    return {TypeId::UInt8,
            [search](Vectors arguments, size_t rows) { return Vector::flat(markRows(search(arguments, rows))); }};
  };
}

FunctionBinder anyNeedleBinder(bool any_case) {
  return [any_case](Call& call) -> BoundFunction {
    call.expectCount(2);
    call.expectTypes(call.type(0).isString() && call.type(1).id() == TypeId::Array, "a String and an Array of them");
    call.convert(1, DataType::array(TypeId::String));
    return {TypeId::UInt8, [any_case, needles = call.constant(1)](Vectors arguments, size_t rows) {
              Mask any(rows, 0);
              Mask marks(rows);
              for (const Value& needle : needles.list()) {
                SubstringSearch(needle.string(), any_case).markContaining(arguments[0].span<Text>(), marks.data());
                addMarks(any, marks.data());
              }
              return Vector::flat(std::move(any));
            }};
  };
}

ExpressionPtr bindPositionInLowerCase(Call& call) {
  call.expectCount(2, 3);
  for (const size_t i : {0, 1}) call.arguments()[i] = call.make("lowerUTF8", {call[i]});
  return call.make("positionUTF8", call.arguments());
}

ExpressionPtr bindLocate(Call& call) {
  call.expectCount(2, 3);
  std::swap(call.arguments()[0], call.arguments()[1]);
  return call.make("position", call.arguments());
}

Signature replacing(bool all) {
  return vectorize([all](Text text, Text needle, Text replacement, std::string& out) {
    const SubstringSearch search(needle);
    for (bool more = !needle.empty(); more; more = all) {
      const size_t found = search.find(text);
      if (found == Text::npos) break;
      checkStringSize(out.size() + found + replacement.size());
      out.append(text.substr(0, found)).append(replacement);
      text.remove_prefix(found + needle.size());
    }
    out += text;
  });
}

void translate(Text text, Text from, Text to, std::string& out) {
  if (to.size() > from.size() || !std::ranges::all_of(from, isAscii) || !std::ranges::all_of(to, isAscii)) {
    throw Error(ErrorCode::BAD_ARGUMENTS,
                "Function translate takes two lists of ASCII characters, the second no longer");
  }
  for (const char byte : text) {
    const size_t at = from.find(byte);
    if (at == Text::npos || at < to.size()) out += at == Text::npos ? byte : to[at];
  }
}
}  // namespace

void registerStringSearch(FunctionRegistry& registry) {
  registry
      .add("startsWith", "Whether the first string begins with the second, byte for byte.",
           vectorize([](Text text, Text prefix) noexcept -> UInt8 { return text.starts_with(prefix); }))
      .alias("starts_with")
      .anyCase()
      .alias("startsWithUTF8");
  registry
      .add("endsWith", "Whether the first string ends with the second, byte for byte.",
           vectorize([](Text text, Text suffix) noexcept -> UInt8 { return text.ends_with(suffix); }))
      .alias("ends_with")
      .anyCase()
      .alias("endsWithUTF8");
  registry
      .add("position", "Where the second string first occurs in the first, counting bytes from 1, or 0.",
           searching(position<kBytes>, false))
      .anyCase();
  registry
      .add("positionCaseInsensitive", "position, ignoring the case of ASCII letters.",
           searching(position<kBytes>, true))
      .alias("instr")
      .anyCase();
  registry.add("positionUTF8", "position, counting code points.", searching(position<kCodePoints>, false));
  registry.add("positionCaseInsensitiveUTF8", "positionUTF8, ignoring case.", bindPositionInLowerCase);
  registry.add("locate", "position, with the needle first.", bindLocate).anyCase();
  registry
      .add("countSubstrings", "How often the second string occurs in the first, without overlap.",
           searching(countOccurrences, false))
      .anyCase();
  registry.add("countSubstringsCaseInsensitive", "countSubstrings, ignoring the case of ASCII letters.",
               searching(countOccurrences, true));
  registry.add("hasToken", "Whether a string holds a word, bounded by spaces or ASCII punctuation.",
               tokenBinder(false));
  registry.add("hasTokenCaseInsensitive", "hasToken, ignoring the case of ASCII letters.", tokenBinder(true)).anyCase();
  registry.add("multiSearchAny", "Whether a string holds any of a constant array of strings.", anyNeedleBinder(false))
      .alias("multiSearchAnyUTF8");
  registry.add("multiSearchAnyCaseInsensitive", "multiSearchAny, ignoring the case of ASCII letters.",
               anyNeedleBinder(true));
  registry.add("replaceOne", "The string with the first occurrence of a text replaced by another.", replacing(false));
  registry.add("replaceAll", "The string with every occurrence of a text replaced by another.", replacing(true))
      .alias("replace")
      .anyCase();
  registry.add("translate", "The string with each of some characters replaced by its counterpart, or removed.",
               vectorize<translate>());
}
}  // namespace stoa
