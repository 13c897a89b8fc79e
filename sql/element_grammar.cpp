#include "sql/element_grammar.h"

namespace stoa::grammar {
namespace {
/// Returns whether NULL or NOT NULL came next.
bool nullability(TokenCursor& in, ast::ColumnDefinition& column) {
  if (!in.peek().isAnyOf({"NULL", "NOT"})) return false;
  if (column.type.empty() || column.type.starts_with("Nullable(")) in.fail("no NULL or NOT NULL with this type");
  if (!in.accept("NOT NULL")) {
    in.expect("NULL");
    column.type = fmt::format("Nullable({})", column.type);
  }
  return true;
}

bool atColumnKind(const TokenCursor& in) {
  return in.peek().isAnyOf({"DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL"});
}

void kindAndExpression(TokenCursor& in, ast::ColumnDefinition& column) {
  for (const ColumnKind kind :
       {ColumnKind::Ordinary, ColumnKind::Materialized, ColumnKind::Alias, ColumnKind::Ephemeral}) {
    if (!in.accept(keywordOf(kind))) continue;
    column.kind = kind;
    const bool ends =
        in.peek().kind == Token::Kind::End || in.peek().isAnyOf({",", ")", ";", "COMMENT", "FIRST", "AFTER"});
    if (kind != ColumnKind::Ephemeral || column.type.empty() || !ends) column.default_value = expression(in);
    return;
  }
}

ast::ColumnDefinition column(TokenCursor& in, bool needs_type) {
  ast::ColumnDefinition column{.name = in.expectName("a column name")};
  const bool keeps_type = !needs_type && in.peek().isAnyOf({"COMMENT", "CODEC", "TTL", "FIRST", "AFTER", "REMOVE"});
  if (!atColumnKind(in) && !keeps_type) column.type = type(in);
  const bool has_nullability = nullability(in, column);
  kindAndExpression(in, column);
  if (!has_nullability) nullability(in, column);
  if (in.accept("COMMENT")) column.comment = in.expectString("a comment");
  if (in.at("CODEC (")) {
    in.take();
    const std::string text = bracketedText(in);
    column.codec = text.substr(1, text.size() - 2);
  }
  if (column.comment.empty() && in.accept("COMMENT")) column.comment = in.expectString("a comment");
  if (in.at("TTL")) in.refuse("A column's TTL");
  if (in.at("SETTINGS (")) in.refuse("A column's SETTINGS");
  in.refuseAnyOf({"STATISTICS", "COLLATE", "AUTO_INCREMENT"});
  return column;
}
}  // namespace

ast::ColumnDefinition columnDefinition(TokenCursor& in) { return column(in, true); }
ast::ColumnDefinition columnChange(TokenCursor& in) { return column(in, false); }

ast::IndexDefinition indexDefinition(TokenCursor& in, std::string name) {
  ast::IndexDefinition index{std::move(name), expression(in)};
  in.expect("TYPE");
  index.type = in.expectName("an index's type");
  if (in.accept("(")) index.arguments = listUntil(in, ")");
  if (!in.accept("GRANULARITY")) return index;
  const std::optional<Value> granularity = number(in);
  if (!granularity || granularity->kind() != Value::Kind::Unsigned) in.fail("a whole number of granules");
  index.granularity = granularity->as<UInt64>();
  return index;
}
}  // namespace stoa::grammar
