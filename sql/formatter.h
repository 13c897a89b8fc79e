// Turns syntax trees back into text.
#pragma once
#include <functional>
#include "common/text/escaping.h"
#include "sql/ast.h"

namespace stoa {
namespace ast {
struct RetentionRule;
struct Statement;
}  // namespace ast

// Each of these gives one line of SQL that parses to the same tree.
std::string formatStatement(const ast::Statement& statement);
std::string formatSelect(const ast::Select& select);
std::string formatExpression(const ast::Expr& expression);
std::string formatTableName(const ast::TableName& name);
/// What follows RETENTION.
std::string formatRetention(const ast::RetentionRule& rule);
std::string formatSettings(const ast::SettingList& settings);
/// Not for a list.
std::string formatLiteral(const Value& value);

/// Names what syntax alone cannot: a qualified name, an asterisk or a subquery.
using ColumnNamer = std::function<std::string(const ast::Expr&)>;
/// The name of a result column: its alias, or else ClickHouse's spelling of it, such as `plus(number, 1)`.
std::string columnName(const ast::Expr& expression, const ColumnNamer& name_leaf = {});

/// `name`, escaped.
std::string quoteIdentifier(std::string_view name);
/// Bare if it would be read back as this name.
std::string quoteIdentifierIfNeeded(std::string_view name);
}  // namespace stoa
