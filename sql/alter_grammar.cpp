// Parses the statements that change an existing table's definition or rows: ALTER, DELETE and UPDATE.
#include "sql/element_grammar.h"

namespace stoa::grammar {
namespace {
/// A string or an integer.
Value namespaceValue(TokenCursor& in) {
  if (in.peek().kind == Token::Kind::String) return Value(in.expectString("a namespace"));
  const std::optional<Value> value = number(in);
  if (!value || value->kind() == Value::Kind::Float) in.fail("a namespace: a string or an integer");
  return *value;
}

ast::ColumnPlace columnPlace(TokenCursor& in) {
  if (in.accept("FIRST")) return {.first = true};
  return {.after = in.accept("AFTER") ? in.expectName("a column name") : ""};
}

/// Nothing if another kind of command comes next.
std::optional<ast::AlterTable::Change> definitionChange(TokenCursor& in) {
  if (in.accept("ADD COLUMN")) {
    return ast::AddColumn{in.accept("IF NOT EXISTS"), columnDefinition(in), columnPlace(in)};
  }
  if (in.accept("DROP COLUMN")) return ast::DropColumn{in.accept("IF EXISTS"), in.expectName("a column name")};
  if (in.accept("RENAME COLUMN")) {
    ast::RenameColumn rename{in.accept("IF EXISTS"), in.expectName("a column name")};
    in.expect("TO");
    rename.to = in.expectName("a column name");
    return rename;
  }
  if (in.accept("ADD INDEX")) {
    return ast::AddIndex{in.accept("IF NOT EXISTS"), indexDefinition(in, in.expectName("an index's name")),
                         columnPlace(in)};
  }
  if (in.accept("DROP INDEX")) return ast::DropIndex{in.accept("IF EXISTS"), in.expectName("an index's name")};
  if (in.accept("COMMENT COLUMN")) {
    return ast::SetComment{in.accept("IF EXISTS"), in.expectName("a column name"), in.expectString("a comment")};
  }
  if (in.accept("MODIFY COMMENT")) return ast::SetComment{.comment = in.expectString("a comment")};
  if (in.accept("MODIFY QUERY")) return ast::ModifyQuery{subquery(in)};
  ast::ModifySettings change;
  if (in.accept("MODIFY SETTING")) {
    settingList(in, change.settings);
  } else if (in.accept("RESET SETTING")) {
    do {
      change.settings.push_back({in.expectName("a setting's name")});
    } while (in.accept(","));
  } else {
    return std::nullopt;
  }
  return change;
}

ast::ExprPtr whereClause(TokenCursor& in) {
  in.refuseAnyOf({"IN PARTITION"});
  in.expect("WHERE");
  return expression(in);
}

ast::Mutation update(TokenCursor& in, ast::TableName table) {
  ast::Mutation mutation{std::move(table)};
  do {
    std::string column = in.expectName("a column name");
    in.expect("=");
    mutation.assignments.push_back({std::move(column), expression(in)});
  } while (in.accept(","));
  mutation.where = whereClause(in);
  return mutation;
}

ast::ModifyColumn modifyColumn(TokenCursor& in, ast::TableName table) {
  const bool if_exists = in.accept("IF EXISTS");
  if (in.peekAhead().isAnyOf({"MODIFY", "RESET"})) in.refuse("A column's SETTINGS");
  ast::ModifyColumn modify{std::move(table), if_exists, columnChange(in), columnPlace(in)};
  if (!in.accept("REMOVE")) return modify;
  in.refuseAnyOf({"TTL", "SETTINGS"});
  if (!in.peek().isAnyOf({"DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL", "COMMENT", "CODEC"})) {
    in.fail("DEFAULT, MATERIALIZED, ALIAS, EPHEMERAL, COMMENT or CODEC");
  }
  modify.remove = takeKeyword(in);
  return modify;
}

ast::Materialize materialize(TokenCursor& in, ast::TableName table, bool is_index) {
  return {std::move(table), is_index, in.accept("IF EXISTS"),
          in.expectName(is_index ? "an index's name" : "a column name"),
          in.accept("IN PARTITION") ? partition(in) : nullptr};
}

/// A command that cannot be combined with another.
StatementBody loneCommand(TokenCursor& in, ast::TableName table) {
  using Action = ast::AlterPart::Action;
  if (in.accept("DELETE")) return ast::Mutation{.table = std::move(table), .where = whereClause(in)};
  if (in.accept("UPDATE")) return update(in, std::move(table));
  if (in.accept("MODIFY COLUMN")) return modifyColumn(in, std::move(table));
  if (in.accept("MATERIALIZE COLUMN")) return materialize(in, std::move(table), false);
  if (in.accept("MATERIALIZE INDEX")) return materialize(in, std::move(table), true);
  if (in.accept("MODIFY TTL")) return ast::ModifyTtl{std::move(table), ttl(in)};
  if (in.accept("REMOVE TTL")) return ast::ModifyTtl{std::move(table)};
  if (in.accept("DROP PARTITION")) return ast::DropPartition{std::move(table), partition(in)};
  if (in.accept("DETACH PART"))
    return ast::AlterPart{std::move(table), Action::Detach, in.expectString("a part's name")};
  if (in.accept("ATTACH PART"))
    return ast::AlterPart{std::move(table), Action::Attach, in.expectString("a part's name")};
  if (in.accept("SET RETENTION")) return ast::SetRetention{std::move(table), retentionRule(in)};
  if (in.accept("DROP NAMESPACE")) return ast::DropNamespace{std::move(table), namespaceValue(in)};
  if (in.accept("DROP RETENTION")) {
    return ast::DropRetention{std::move(table), in.accept("FOR NAMESPACE") ? namespaceValue(in) : Value()};
  }
  if (!in.peek().isAnyOf({"ADD", "DROP", "MODIFY", "CLEAR", "COMMENT", "MATERIALIZE", "ATTACH", "DETACH", "MOVE",
                          "REPLACE", "FREEZE", "UNFREEZE", "FETCH", "APPLY", "ALTER", "REMOVE"})) {
    in.fail("a command, such as ADD COLUMN or DROP PARTITION");
  }
  const std::string verb = takeKeyword(in);
  in.refuse(fmt::format("ALTER TABLE ... {} {}", verb, takeKeyword(in)));
}

ast::TableName tableToChange(TokenCursor& in) {
  ast::TableName table = tableName(in);
  in.refuseAnyOf({"ON CLUSTER"});
  return table;
}
}  // namespace

StatementBody alter(TokenCursor& in, ast::SettingList& /*query_settings*/) {
  constexpr std::string_view kMixed = "ALTER with several commands, of which one rewrites or drops rows,";
  if (!in.accept("TABLE")) refuseObject(in, "ALTER");
  ast::AlterTable alter{tableToChange(in)};
  while (std::optional<ast::AlterTable::Change> change = definitionChange(in)) {
    alter.changes.push_back(std::move(*change));
    if (!in.accept(",")) return alter;
  }
  StatementBody command = loneCommand(in, alter.table);
  if (!alter.changes.empty() || in.at(",")) in.refuse(std::string(kMixed));
  return command;
}

StatementBody deleteFrom(TokenCursor& in, ast::SettingList& /*query_settings*/) {
  in.expect("FROM");
  return ast::Mutation{.table = tableToChange(in), .where = whereClause(in)};
}

StatementBody updateSet(TokenCursor& in, ast::SettingList& /*query_settings*/) {
  ast::TableName table = tableToChange(in);
  in.expect("SET");
  return update(in, std::move(table));
}

ast::ExprPtr partition(TokenCursor& in) {
  if (in.at("ALL")) in.refuse("PARTITION ALL");
  if (in.accept("ID")) return ast::makeCall("ID", {ast::makeLiteral(Value(in.expectString("a partition's id")))});
  return expression(in);
}

ast::ExprPtr ttl(TokenCursor& in) {
  ast::ExprPtr expiry = expression(in);
  in.accept("DELETE");
  if (in.peek().isAnyOf({",", "WHERE", "TO", "GROUP", "RECOMPRESS"}))
    in.refuse("A TTL other than one time for deleting rows");
  return expiry;
}

ast::RetentionRule retentionRule(TokenCursor& in) {
  using Unit = ast::RetentionRule::Unit;
  const std::optional<Value> count = number(in);
  if (!count || count->kind() != Value::Kind::Unsigned) in.fail("a whole number of days, months or years");
  ast::RetentionRule rule{.count = count->as<UInt64>()};
  if (in.accept("MONTH") || in.accept("MONTHS")) {
    rule.unit = Unit::Month;
  } else if (in.accept("YEAR") || in.accept("YEARS")) {
    rule.unit = Unit::Year;
  } else if (!in.accept("DAY") && !in.accept("DAYS")) {
    in.fail("DAY, MONTH or YEAR");
  }
  if (in.accept("FOR NAMESPACE")) {
    rule.name_space = namespaceValue(in);
    rule.is_protected = in.accept("PROTECTED");
  }
  return rule;
}
}  // namespace stoa::grammar
