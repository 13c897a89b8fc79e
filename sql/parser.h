// Turns SQL text into syntax trees.
#pragma once
#include <map>
#include "sql/statement.h"

namespace stoa {
/// No syntax tree is higher, and no brackets nest deeper. Recursion this deep fits any thread's stack.
constexpr size_t kMaxSyntaxDepth = 1000;

using QueryParameters = std::map<std::string, std::string, std::less<>>;

struct ParseOptions {
  /// Reading past this many bytes is a SYNTAX_ERROR that names the setting. An INSERT's data does not count.
  size_t max_query_size = SIZE_MAX;
  /// The values for `{name:Type}`, in TabSeparated's escaping.
  const QueryParameters* parameters = nullptr;
};

struct ParsedStatement {
  ast::Statement statement;
  /// Where an INSERT's data begins in the text: after VALUES, or after FORMAT x and the blanks up to one line break.
  /// The parser has not looked further, so the text may be only the start of a request.
  std::optional<size_t> data_offset;
};

/// One statement, with or without a closing semicolon. Throws SYNTAX_ERROR with position, line and column,
/// TOO_DEEP_RECURSION or TOO_DEEP_AST, or NOT_IMPLEMENTED for a clause that Stoa lacks.
ParsedStatement parseStatement(std::string_view text, const ParseOptions& options = {});

/// All of `text` as one expression.
ast::ExprPtr parseExpression(std::string_view text, const ParseOptions& options = {});
/// All of `text` as `table` or `database.table`, each part bare or quoted.
ast::TableName parseTableName(std::string_view text);
/// All of `text` as `name Type, ...`, as in CREATE TABLE but without the brackets.
std::vector<ast::ColumnDefinition> parseColumnDefinitions(std::string_view text);
}  // namespace stoa
