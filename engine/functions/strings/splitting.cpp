// Cutting strings into arrays of pieces. None of these copies a byte.
#include "common/simd/string_search.h"
#include "common/text/ascii.h"
#include "common/text/escaping.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/strings/text_binders.h"

namespace stoa {
namespace {
using Text = std::string_view;

/// A `limit` above zero is the most pieces to give.
bool hasRoom(const StringPieces& pieces, Int64 limit) {
  return limit <= 0 || pieces.size() < static_cast<size_t>(limit);
}

/// An empty separator splits into bytes.
void splitByString(Text separator, Text text, Int64 limit, StringPieces& pieces) {
  const SubstringSearch search(separator);
  while (hasRoom(pieces, limit) && !(separator.empty() && text.empty())) {
    const size_t end = separator.empty() ? 1 : separator.size() == 1 ? text.find(separator[0]) : search.find(text);
    pieces.add(text.substr(0, end));
    if (end == Text::npos) return;
    text.remove_prefix(end + separator.size());
  }
}

BoundFunction bindSplitByChar(Call& call) {
  BoundFunction function = vectorizeInfallible<splitByString>().withDefault(Value(0))(call);
  if (call.constantString(0).size() == 1) return function;
  throw Error(ErrorCode::BAD_ARGUMENTS, "The separator of function splitByChar must be one byte: try splitByString");
}

/// Gives the runs of bytes that pass `in_token`.
Signature tokenizer(bool (*in_token)(char)) {
  const auto split = [in_token](Text text, Int64 limit, StringPieces& pieces) {
    for (const char* end = text.begin(); hasRoom(pieces, limit);) {
      const char* start = std::find_if(end, text.end(), in_token);
      if (start == text.end()) return;
      end = std::find_if_not(start, text.end(), in_token);
      pieces.add({start, end});
    }
  };
  return vectorizeInfallible(split).withDefault(Value(0));
}

void ngrams(Text text, Int64 length, StringPieces& pieces) {
  if (length < 1) throw Error(ErrorCode::BAD_ARGUMENTS, "An n-gram must have at least 1 character, not {}", length);
  if (kCodePoints.count(text) < static_cast<size_t>(length)) return;
  for (size_t start = 0, end = kCodePoints.prefix(text, length).size(); true; end = endOfCharacter(text, end)) {
    pieces.add(text.substr(start, end - start));
    if (end == text.size()) return;
    start = endOfCharacter(text, start);
  }
}

/// Gives the pieces that are not empty.
Signature splitBySeparators(std::vector<std::string> separators) {
  std::erase(separators, "");
  return vectorizeInfallible([separators = std::move(separators)](Text text, StringPieces& pieces) {
    for (size_t end = 0; !text.empty();) {
      const auto separator =
          std::ranges::find_if(separators, [&](Text one) { return text.substr(end).starts_with(one); });
      if (separator == separators.end() && end++ < text.size()) continue;
      if (end > 0) pieces.add(text.substr(0, end));
      if (separator == separators.end()) return;
      text.remove_prefix(std::exchange(end, 0) + separator->size());
    }
  });
}

Binding bindTokens(Call& call) {
  call.expectCount(1, 3);
  const std::string kind = call.size() > 1 ? call.constantString(1) : "splitByNonAlpha";
  if (kind == "ngrams") return call.make("ngrams", {call[0], call.size() == 3 ? call[2] : makeLiteral(Value(3))});
  std::vector<std::string> separators;
  if (kind == "splitByString" && call.size() == 3) {
    call.expectTypes(call.type(2) == DataType::array(TypeId::String),
                     "a String, a tokenizer and an Array of separators");
    for (const Value& separator : call.constant(2).list()) separators.push_back(separator.string());
  } else if (kind == "splitByString") {
    separators = {" "};
  } else if (kind == "splitByNonAlpha" || kind == "array") {
    call.expectCount(1, 2);
  } else {
    throw Error(ErrorCode::NOT_IMPLEMENTED,
                "There is no tokenizer {}: try splitByNonAlpha, splitByString, ngrams or array", quoteExcerpt(kind));
  }
  call.arguments().resize(1);
  return kind == "splitByNonAlpha" ? tokenizer(isTokenByte)(call) : splitBySeparators(std::move(separators))(call);
}

/// Applies a function of two arrays to the tokens of a text and those wanted, of which there must be some.
FunctionBinder comparingTokens(const char* function) {
  return [function](Call& call) {
    call.expectCount(2);
    std::vector<ExpressionPtr> lists = call.arguments();
    if (call.type(0).id() == TypeId::Array)
      lists[0] = call.make("arrayStringConcat", {call[0], makeLiteral(Value(" "))});
    for (ExpressionPtr& list : lists) {
      if (list->type.id() != TypeId::Array) list = call.make("tokens", {list});
    }
    return call.make("and", {call.make("notEmpty", {lists[1]}), call.make(function, lists)});
  };
}
}  // namespace

void registerSplitting(FunctionRegistry& registry) {
  registry.add("splitByChar", "The pieces of the second string between occurrences of one byte.", bindSplitByChar);
  registry.add("splitByString", "The pieces of the second string between occurrences of the first.",
               vectorizeInfallible<splitByString>().withDefault(Value(0)));
  registry.add("splitByWhitespace", "The words between white space.",
               tokenizer([](char byte) { return !isAsciiSpace(byte); }));
  registry.add("splitByNonAlpha", "The words between white space and ASCII punctuation.", tokenizer([](char byte) {
                 return !isAsciiSpace(byte) && (isTokenByte(byte) || byte < ' ' || byte > '~');
               }));
  registry.add("alphaTokens", "The runs of ASCII letters.", tokenizer(isAsciiLetter)).alias("splitByAlpha");
  registry.add("ngrams", "Every run of so many characters.", vectorize<ngrams>());
  registry.add("tokens", "The words of a string, or its pieces by the tokenizer splitByString, ngrams or array.",
               bindTokens);
  registry
      .add("hasAnyTokens", "Whether a string holds any of the words of an array or another string.",
           comparingTokens("hasAny"))
      .alias("hasAnyToken");
  registry
      .add("hasAllTokens", "Whether a string holds all the words of an array or another string.",
           comparingTokens("hasAll"))
      .alias("hasAllToken");
  registry.add("hasPhrase", "Whether a string holds the words of another in a row.", comparingTokens("hasSubstr"))
      .alias("matchPhrase");
}
}  // namespace stoa
