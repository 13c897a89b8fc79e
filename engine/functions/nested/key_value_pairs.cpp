// Reads `key:value` pairs out of free text, such as a line of a log.
#include "common/text/text_cursor.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/nested/lists.h"

namespace stoa {
namespace {
struct PairSyntax {
  bool separates(char byte) const { return separators.find(byte) != std::string::npos; }

  /// A quote begins the word afresh. Nothing if the quote is never closed.
  std::optional<std::string_view> takeWord(TextCursor& in, bool is_key) const {
    const std::string_view bare =
        in.takeWhile([&](char byte) { return byte != quote && !(is_key && byte == assign) && !separates(byte); });
    if (!in.skip(quote)) return bare;
    const std::string_view quoted = in.takeWhile([&](char byte) { return byte != quote; });
    return in.skip(quote) ? std::optional(quoted) : std::nullopt;
  }

  /// Appends keys and values, and skips whatever is no pair.
  void read(std::string_view text, Buffer<std::string_view>& keys, Buffer<std::string_view>& values) const {
    for (TextCursor in(text); !in.atEnd();) {
      in.takeWhile([&](char byte) { return byte == assign || separates(byte); });
      const std::optional<std::string_view> key = takeWord(in, true);
      if (!key || key->empty() || !in.skip(assign)) continue;
      if (const std::optional<std::string_view> value = takeWord(in, false)) {
        keys.append(*key);
        values.append(*value);
      }
      in.takeWhile([&](char byte) { return !separates(byte); });
    }
  }

  char assign = ':';
  std::string separators = " ,;";
  char quote = '"';
};

char characterArgument(const Call& call, size_t index) {
  if (call.constantString(index).size() == 1) return call.constantString(index)[0];
  throw Error(ErrorCode::BAD_ARGUMENTS, "Argument {} of function {} must be one character", index + 1, call.name());
}

Vector readPairs(Vectors arguments, const PairSyntax& syntax) {
  Buffer<ListRef> lists;
  Buffer<std::string_view> keys;
  Buffer<std::string_view> values;
  for (const std::string_view text : arguments[0].span<std::string_view>()) {
    const auto first = static_cast<UInt32>(keys.size());
    syntax.read(text, keys, values);
    checkElementCount(keys.size());
    lists.append({first, static_cast<UInt32>(keys.size() - first)});
  }
  const size_t count = keys.size();
  return Vector::list(
      std::move(lists),
      Vector::structure({viewsInto(arguments, std::move(keys)), viewsInto(arguments, std::move(values))}, count));
}

BoundFunction bindExtractPairs(Call& call) {
  call.expectCount(1, 4);
  call.expectTypes(call.type(0).isStringOrFixedString(), "a String, and optionally its delimiters and quote");
  PairSyntax syntax;
  if (call.size() > 1) syntax.assign = characterArgument(call, 1);
  if (call.size() > 2) syntax.separators = call.constantString(2);
  if (call.size() > 3) syntax.quote = characterArgument(call, 3);
  if (syntax.assign == syntax.quote || syntax.separates(syntax.assign) || syntax.separates(syntax.quote)) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The delimiters and the quote of function {} must all differ", call.name());
  }
  return {DataType::map(TypeId::String, TypeId::String),
          [syntax](Vectors arguments, size_t /*rows*/) { return readPairs(arguments, syntax); }};
}
}  // namespace

void registerKeyValuePairs(FunctionRegistry& registry) {
  registry
      .add("extractKeyValuePairs",
           "A map of the key:value pairs in a text. Optionally, what stands within a pair, between pairs, and as a "
           "quote.",
           bindExtractPairs)
      .alias("str_to_map")
      .anyCase()
      .alias("mapFromString");
}
}  // namespace stoa
