// Replacing plain text in strings.
#include "common/simd/string_search.h"
#include "common/text/ascii.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/strings/text_binders.h"

namespace stoa {
namespace {
using Text = std::string_view;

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
    const size_t at = from.rfind(byte);
    if (at == Text::npos || at < to.size()) out += at == Text::npos ? byte : to[at];
  }
}

Binding bindTranslate(Call& call) {
  const bool keeps_length = call.size() == 3 && call.isConstant(1) && call.isConstant(2) &&
                            call.constantString(1).size() == call.constantString(2).size();
  return keeps_length ? keepingWidth(vectorize<translate>())(call) : vectorize<translate>()(call);
}

void translateUtf8(Text text, Text from, Text to, std::string& out) {
  if (!isValidUtf8(from) || !isValidUtf8(to) || kCodePoints.count(to) > kCodePoints.count(from))
    throw Error(ErrorCode::BAD_ARGUMENTS, "Function translateUTF8 takes two lists of characters, the second no longer");
  for (; !text.empty(); text = kCodePoints.withoutPrefix(text, 1)) {
    const Text character = kCodePoints.prefix(text, 1);
    const size_t at = isValidUtf8(character) ? from.rfind(character) : Text::npos;
    out += at == Text::npos
               ? character
               : kCodePoints.prefix(kCodePoints.withoutPrefix(to, kCodePoints.count(from.substr(0, at))), 1);
  }
}

/// A negative offset counts from the end, and a negative length stands for the replacement's.
Signature overlaying(Units units) {
  const auto overlay = [units](Text text, Text replacement, Int64 offset, Int64 length, std::string& out) {
    const Int64 start = offset > 0 ? offset - 1 : std::max<Int64>(static_cast<Int64>(units.count(text)) + offset, 0);
    const Text kept = units.prefix(text, start);
    out.append(kept).append(replacement);
    out += units.withoutPrefix(text.substr(kept.size()), length < 0 ? units.count(replacement) : length);
  };
  return vectorizeInfallible(overlay).withDefault(Value(-1));
}

void quoteForRegex(Text text, std::string& out) {
  for (const char byte : text) {
    if (byte == '\0' || Text("\\|()^$.[]?*+{:-").find(byte) != Text::npos) out += '\\';
    out += byte;
  }
}
}  // namespace

void registerReplacing(FunctionRegistry& registry) {
  registry.add("replaceOne", "The string with the first occurrence of a text replaced by another.", replacing(false));
  registry.add("replaceAll", "The string with every occurrence of a text replaced by another.", replacing(true))
      .alias("replace")
      .anyCase();
  registry.add("translate", "The string with each of some ASCII characters replaced by its counterpart, or removed.",
               bindTranslate);
  registry.add("translateUTF8", "translate, for any characters.", vectorize<translateUtf8>());
  registry
      .add("overlay", "The string with another written over it at a position, optionally in place of so many bytes.",
           overlaying(kBytes))
      .anyCase();
  registry.add("overlayUTF8", "overlay, counting code points.", overlaying(kCodePoints));
  registry.add("regexpQuoteMeta", "A regular expression that matches just this string.",
               vectorizeInfallible<quoteForRegex>());
}
}  // namespace stoa
