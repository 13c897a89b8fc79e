// The shape of a query: its text without what varies between runs, by which to group a query log.
#include "common/hashes/sip_hash.h"
#include "common/text/ascii.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/vectorize.h"
#include "sql/lexer.h"

namespace stoa {
namespace {
using Text = std::string_view;

/// What stands for each thing that is left out.
struct Placeholders {
  Text literal, literals, name, gap;
};
constexpr Placeholders kForPeople = {"?", "?..", "`?`", " "};
constexpr Placeholders kForHashing = {Text("\0", 1), Text("\0\0", 2), "\1", ""};

bool isLiteral(const Token& token) { return token.kind == Token::Kind::Number || token.kind == Token::Kind::String; }

bool looksGenerated(Text name) {
  constexpr size_t kUuidLength = 36;
  return name.size() >= kUuidLength || std::ranges::count_if(name, isAsciiDigit) > 2 ||
         std::ranges::any_of(name, isAsciiSpace);
}

/// The last literal of the list that `literal` begins.
Token lastInList(Text query, Token literal) {
  while (true) {
    Token next = nextToken(query, literal.end());
    if (!next.is(",")) return literal;
    do next = nextToken(query, next.end());
    while (next.isAnyOf({"-", "+"}));
    if (!isLiteral(next)) return literal;
    literal = next;
  }
}

void appendShape(Text query, const Placeholders& placeholders, bool keep_names, std::string& out) {
  for (size_t end = 0; end < query.size();) {
    const Token token = nextToken(query, end);
    if (token.offset > end && end > 0) out += placeholders.gap;
    if (token.kind == Token::Kind::End) return;
    end = isLiteral(token) ? lastInList(query, token).end() : token.end();
    if (isLiteral(token)) {
      out += end == token.end() ? placeholders.literal : placeholders.literals;
    } else {
      const bool hidden =
          !keep_names && token.isName() && looksGenerated(token.text) && !query.substr(end).starts_with('(');
      out += hidden ? placeholders.name : token.text;
    }
  }
}

Signature normalizing(bool keep_names) {
  return vectorizeInfallible([=](Text query, std::string& out) { appendShape(query, kForPeople, keep_names, out); });
}

Signature hashing(bool keep_names) {
  return vectorizeInfallible([=](Text query) {
    std::string shape;
    appendShape(query, kForHashing, keep_names, shape);
    return sipHash64(shape);
  });
}
}  // namespace

void registerQueryShapes(FunctionRegistry& registry) {
  registry.add("normalizeQuery", "A query's text with ? for literals and generated names.", normalizing(false));
  registry.add("normalizeQueryKeepNames", "A query's text with ? for literals.", normalizing(true));
  registry.add("normalizedQueryHash", "A hash that queries share if normalizeQuery makes them alike.", hashing(false));
  registry.add("normalizedQueryHashKeepNames", "normalizedQueryHash, telling all names apart.", hashing(true));
}
}  // namespace stoa
