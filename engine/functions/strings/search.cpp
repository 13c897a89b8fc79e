// Finding plain text in strings.
#include "common/simd/string_search.h"
#include "common/text/ascii.h"
#include "engine/expressions/masks.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/strings/text_binders.h"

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
  return Signature{{PhysicalType::String, PhysicalType::String, PhysicalType::Int64}, {TypeId::UInt64, kernel}}
      .withDefault(Value(1))
      .takingEnums();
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

FunctionBinder tokenOrNullBinder(const char* function) {
  return [function](Call& call) {
    call.expectCount(2);
    const DataType result = DataType(TypeId::UInt8).withNullable();
    if (!std::ranges::all_of(call.constantString(1), isTokenByte)) return makeConstant(Value(), result);
    return makeCast(call.make(function, call.arguments()), result, call.context());
  };
}

UInt8 startsWith(Text text, Text prefix) noexcept { return text.starts_with(prefix); }
UInt8 endsWith(Text text, Text suffix) noexcept { return text.ends_with(suffix); }

bool hasTwoArrays(const Call& call) {
  return call.size() == 2 && call.type(0).id() == TypeId::Array && call.type(1).id() == TypeId::Array;
}

Binding bindStartsWith(Call& call) {
  if (!hasTwoArrays(call)) return vectorize<startsWith>()(call);
  const ExpressionPtr start = call.make("arraySlice", {call[0], makeLiteral(Value(1)), call.make("length", {call[1]})});
  return call.make("equals", {start, call[1]});
}

Binding bindEndsWith(Call& call) {
  if (!hasTwoArrays(call)) return vectorize<endsWith>()(call);
  return call.make("startsWith", {call.make("arrayReverse", {call[0]}), call.make("arrayReverse", {call[1]})});
}

FunctionBinder subsequenceBinder(Units units) {
  return vectorize([units](Text text, Text wanted) noexcept -> UInt8 {
    for (; !wanted.empty(); wanted = units.withoutPrefix(wanted, 1)) {
      const size_t found = text.find(units.prefix(wanted, 1));
      if (found == Text::npos) return 0;
      text = units.withoutPrefix(text.substr(found), 1);
    }
    return 1;
  });
}

Int8 compareSubstrings(Text left, Text right, UInt64 left_offset, UInt64 right_offset, UInt64 bytes) noexcept {
  const int order = kBytes.withoutPrefix(left, left_offset)
                        .substr(0, bytes)
                        .compare(kBytes.withoutPrefix(right, right_offset).substr(0, bytes));
  return static_cast<Int8>((order > 0) - (order < 0));
}

ExpressionPtr bindLocate(Call& call) {
  call.expectCount(2, 3);
  std::swap(call.arguments()[0], call.arguments()[1]);
  return call.make("position", call.arguments());
}
}  // namespace

void registerStringSearch(FunctionRegistry& registry) {
  registry.add("startsWith", "Whether the first string or array begins with the second.", bindStartsWith)
      .alias("starts_with")
      .anyCase()
      .alias("startsWithUTF8");
  registry.add("endsWith", "Whether the first string or array ends with the second.", bindEndsWith)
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
  registry.add("positionCaseInsensitiveUTF8", "positionUTF8, ignoring case.",
               ignoringCase(kCodePoints, searching(position<kCodePoints>, false)));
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
  registry.add("hasTokenOrNull", "hasToken, or NULL if the word is not one.", tokenOrNullBinder("hasToken"));
  registry.add("hasTokenCaseInsensitiveOrNull", "hasTokenCaseInsensitive, or NULL if the word is not one.",
               tokenOrNullBinder("hasTokenCaseInsensitive"));
  registry.add("countSubstringsCaseInsensitiveUTF8", "countSubstrings, ignoring case.",
               ignoringCase(kCodePoints, searching(countOccurrences, false)));
  registry.add("startsWithCaseInsensitive", "startsWith, ignoring the case of ASCII letters.",
               ignoringCase(kBytes, vectorize<startsWith>()));
  registry.add("startsWithCaseInsensitiveUTF8", "startsWith, ignoring case.",
               ignoringCase(kCodePoints, vectorize<startsWith>()));
  registry.add("endsWithCaseInsensitive", "endsWith, ignoring the case of ASCII letters.",
               ignoringCase(kBytes, vectorize<endsWith>()));
  registry.add("endsWithCaseInsensitiveUTF8", "endsWith, ignoring case.",
               ignoringCase(kCodePoints, vectorize<endsWith>()));
  addFourForms(registry, "hasSubsequence",
               "Whether the bytes of the second string occur in the first in order, with any gaps.", subsequenceBinder);
  registry.add("compareSubstrings", "-1, 0 or 1 for the order of two strings from two offsets on, over so many bytes.",
               vectorize<compareSubstrings>());
}
}  // namespace stoa
