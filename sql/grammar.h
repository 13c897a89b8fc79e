// The rules of the grammar that its files share. Each reads from the cursor and leaves it after what it read.
#pragma once
#include "sql/operators.h"
#include "sql/statement.h"
#include "sql/token_cursor.h"

namespace stoa::grammar {
using StatementBody = decltype(ast::Statement::body);

/// Whether an alias may follow without AS.
enum class BareAlias : UInt8 { Allowed, Refused };

// operator_grammar.cpp
/// Stops before any operator that binds less tightly than `weakest`.
ast::ExprPtr expression(TokenCursor& in, Precedence weakest = Precedence::Lambda);
ast::ExprPtr aliasedExpression(TokenCursor& in, BareAlias bare = BareAlias::Refused);
/// `node` with the alias that comes next, if one does.
ast::ExprPtr withAlias(TokenCursor& in, ast::ExprPtr node, BareAlias bare = BareAlias::Refused);
/// Empty if none comes next.
std::string alias(TokenCursor& in, BareAlias bare);
/// Comma-separated expressions, if any, and then `closing`.
std::vector<ast::ExprPtr> listUntil(TokenCursor& in, std::string_view closing);
ast::ExprPtr makeOperator(std::string_view function, std::vector<ast::ExprPtr> operands);

// operand_grammar.cpp
/// With its subscripts, fields and `::` casts.
ast::ExprPtr operand(TokenCursor& in);
/// With its sign, if any. Nothing if no number comes next.
std::optional<Value> number(TokenCursor& in);
/// As text, evenly spaced.
std::string type(TokenCursor& in);
/// From `(` to its `)`, as text, evenly spaced.
std::string bracketedText(TokenCursor& in);

// quantifier_grammar.cpp
/// From the ANY, SOME or ALL of `left > ALL (SELECT ...)`, where `function` is that of the operator.
ast::ExprPtr quantifiedComparison(TokenCursor& in, std::string_view function, const ast::ExprPtr& left);

// keyword_grammar.cpp
/// CASE, CAST(x AS T), INTERVAL 1 DAY and their like; or null if none begins here.
ast::ExprPtr keywordForm(TokenCursor& in);

// select_grammar.cpp
/// Whether a SELECT begins `distance` tokens ahead.
bool startsSelect(const TokenCursor& in, size_t distance = 0);
/// A single SELECT, or any query in brackets.
ast::Select selectOperand(TokenCursor& in);
/// With the UNIONs and their like that follow.
ast::Select select(TokenCursor& in);
ast::SelectPtr subquery(TokenCursor& in);
/// A statement's own SELECT, whose SETTINGS are added to `query_settings`.
ast::Select outermostSelect(TokenCursor& in, ast::SettingList& query_settings);
/// Adds `name = value, ...` to `settings`.
void settingList(TokenCursor& in, ast::SettingList& settings);

// set_operation_grammar.cpp
bool atSetOperator(const TokenCursor& in);
/// `first`, combined with the operands that come next, if any do.
ast::Select setOperations(TokenCursor& in, ast::Select first);

// order_grammar.cpp
/// `key` with the ASC, DESC and their like that come next.
ast::OrderKey orderKey(TokenCursor& in, ast::ExprPtr key);
/// After ORDER BY.
void orderByClause(TokenCursor& in, ast::Select& query);
/// LIMIT BY, LIMIT, OFFSET and FETCH, if they come next.
void limitClauses(TokenCursor& in, ast::Select& query);

// from_grammar.cpp
ast::TableName tableName(TokenCursor& in);
ast::TableSource tableSource(TokenCursor& in);
/// After FROM.
void fromClause(TokenCursor& in, ast::Select& query);

// window_grammar.cpp
/// RESPECT NULLS and OVER, if they come next.
void nullsAndWindow(TokenCursor& in, ast::Expr& call);
/// WINDOW and QUALIFY, if they come next.
void windowClauses(TokenCursor& in, ast::Select& query);

// definition_grammar.cpp: each begins after its statement's first word.
StatementBody create(TokenCursor& in, ast::SettingList& query_settings);
StatementBody drop(TokenCursor& in, ast::SettingList& query_settings);
StatementBody truncate(TokenCursor& in, ast::SettingList& query_settings);
ast::ColumnDefinition columnDefinition(TokenCursor& in);

/// Refuses `verb` of whatever kind of object comes next, if it is one that ClickHouse has.
[[noreturn]] void refuseObject(TokenCursor& in, std::string_view verb);

// alter_grammar.cpp: each begins after its first word.
StatementBody alter(TokenCursor& in, ast::SettingList& query_settings);
StatementBody deleteFrom(TokenCursor& in, ast::SettingList& query_settings);
StatementBody updateSet(TokenCursor& in, ast::SettingList& query_settings);
/// `ID 'x'` becomes the call ID('x').
ast::ExprPtr partition(TokenCursor& in);
ast::ExprPtr ttl(TokenCursor& in);
ast::RetentionRule retentionRule(TokenCursor& in);

// maintenance_grammar.cpp: each begins after its statement's first word.
StatementBody rename(TokenCursor& in, ast::SettingList& query_settings);
StatementBody exchange(TokenCursor& in, ast::SettingList& query_settings);
StatementBody optimize(TokenCursor& in, ast::SettingList& query_settings);
StatementBody check(TokenCursor& in, ast::SettingList& query_settings);
StatementBody backup(TokenCursor& in, ast::SettingList& query_settings);
StatementBody restore(TokenCursor& in, ast::SettingList& query_settings);

// show_grammar.cpp: after SHOW.
StatementBody show(TokenCursor& in, ast::SettingList& query_settings);

/// In upper case.
std::string takeKeyword(TokenCursor& in);
}  // namespace stoa::grammar
