// Writes expressions as SQL, and as the names of result columns.
#include <algorithm>
#include <charconv>
#include <cmath>
#include "sql/column_transformers.h"
#include "sql/formatter.h"
#include "sql/lexer.h"
#include "sql/operators.h"
#include "sql/parameter_names.h"
#include "sql/window_formatter.h"

namespace stoa {
namespace {
using ast::Expr;
using ast::ExprPtr;

/// The shortest digits that read back exactly, with a point or an exponent so that they stay a float.
std::string formatFloat(Float64 number) {
  if (std::isnan(number)) return "nan";
  const bool plain = number == 0 || (std::abs(number) >= 1e-6 && std::abs(number) < 1e21);
  char digits[64];
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  std::string text(digits, std::to_chars(std::begin(digits), std::end(digits), number, format).ptr);
  std::erase(text, '+');
  if (const size_t padding = text.find("e-0"); padding != std::string::npos) text.erase(padding + 2, 1);
  return plain && text.find('.') == std::string::npos ? text + '.' : text;
}

std::string formatLiteralNode(const Expr& literal) {
  if (!literal.is_bool) return formatLiteral(literal.value);
  return literal.value.as<bool>() ? "true" : "false";
}

template <class Format>
std::string join(const std::vector<ExprPtr>& items, Format format, std::string_view separator = ", ") {
  std::string text;
  for (const ExprPtr& item : items) {
    if (&item != items.data()) text += separator;
    text += format(*item);
  }
  return text;
}

std::string formatQualifiers(const Expr& name) {
  std::string text;
  for (const std::string& qualifier : name.qualifiers) text += quoteIdentifierIfNeeded(qualifier) + '.';
  return text;
}

std::string formatOperand(const Expr& operand) {
  const bool is_closed = !operand.is_operator || operand.name == kOpenParameter || operand.name == "tuple" ||
                         operand.name == "array" || operand.name == "arrayElement";
  const bool is_bare = is_closed && operand.alias.empty() && operand.kind != Expr::Kind::Asterisk;
  return is_bare ? formatExpression(operand) : '(' + formatExpression(operand) + ')';
}

std::string formatOperator(const Expr& call) {
  const std::vector<ExprPtr>& operands = call.arguments;
  if (call.name == "array") return '[' + join(operands, formatExpression) + ']';
  if (call.name == "tuple") return '(' + join(operands, formatExpression) + (operands.size() == 1 ? ",)" : ")");
  if (call.name == "arrayElement") return formatOperand(*operands[0]) + '[' + formatExpression(*operands[1]) + ']';
  if (call.name == kOpenParameter) return '{' + operands[0]->value.string() + ':' + operands[1]->value.string() + '}';
  if (call.name == "not") return "NOT " + formatOperand(*operands[0]);
  if (call.name == "negate") {
    const std::string operand = formatOperand(*operands[0]);
    const bool would_be_literal =
        operand[0] == '-' || nextToken(operand, 0).kind == Token::Kind::Number || operands[0]->isLiteral();
    return would_be_literal ? "-(" + operand + ')' : '-' + operand;
  }
  const auto* op = std::find_if(std::begin(kOperators), std::end(kOperators),
                                [&](const Operator& candidate) { return candidate.function == call.name; });
  STOA_CHECK(op != std::end(kOperators));
  if (op->form == Operator::Form::Postfix) return fmt::format("{} {}", formatOperand(*operands[0]), op->phrase);
  return join(operands, formatOperand, fmt::format(" {} ", op->phrase));
}

std::string formatCall(const Expr& call) {
  if (call.is_operator) return formatOperator(call);
  std::string text = quoteIdentifierIfNeeded(call.name);
  if (!call.parameters.empty()) text += '(' + join(call.parameters, formatExpression) + ')';
  return text + (call.distinct ? "(DISTINCT " : "(") + join(call.arguments, formatExpression) + ')' +
         formatNullsAndWindow(call);
}

std::string formatWithoutAlias(const Expr& node) {
  switch (node.kind) {
    case Expr::Kind::Literal:
      return formatLiteralNode(node);
    case Expr::Kind::Identifier:
      return formatQualifiers(node) + quoteIdentifierIfNeeded(node.name);
    case Expr::Kind::Call:
      return formatCall(node);
    case Expr::Kind::Subquery:
      return '(' + formatSelect(*node.subquery) + ')';
    case Expr::Kind::Asterisk:
      break;
  }
  return formatQualifiers(node) + formatAsterisk(node);
}

std::string callName(const Expr& call, const ColumnNamer& name_leaf) {
  const auto name = [&](const Expr& argument) { return columnName(argument, name_leaf); };
  const std::string arguments = join(call.arguments, name);
  if (call.name == "array") return '[' + arguments + ']';
  if (call.name == "tuple") return '(' + arguments + ')';
  if (call.name == "lambda" && call.arguments.size() == 2) return "lambda(tuple" + arguments + ')';
  std::string text = call.name;
  if (call.distinct) text.insert(text.size() - (text.ends_with("If") ? 2 : 0), "Distinct");
  if (!call.parameters.empty()) text += '(' + join(call.parameters, name) + ')';
  return text + '(' + arguments + ')' + formatOver(call, name);
}
}  // namespace

std::string formatLiteral(const Value& value) {
  switch (value.kind()) {
    case Value::Kind::Unsigned:
      return std::to_string(value.as<UInt64>());
    case Value::Kind::Signed:
      return std::to_string(value.as<Int64>());
    case Value::Kind::Float:
      return formatFloat(value.as<Float64>());
    case Value::Kind::String:
      return quoteString(value.string());
    default:
      STOA_CHECK(value.isNull());
      return "NULL";
  }
}

std::string formatExpression(const Expr& expression) {
  const std::string text = formatWithoutAlias(expression);
  return expression.alias.empty() ? text : text + " AS " + quoteIdentifierIfNeeded(expression.alias);
}

std::string columnName(const Expr& expression, const ColumnNamer& name_leaf) {
  if (!expression.alias.empty()) return expression.alias;
  if (expression.kind == Expr::Kind::Call) return callName(expression, name_leaf);
  if (expression.isBareName()) return expression.name;
  return name_leaf && !expression.isLiteral() ? name_leaf(expression) : formatExpression(expression);
}

std::string quoteIdentifier(std::string_view name) { return quoteString(name, '`'); }

std::string quoteIdentifierIfNeeded(std::string_view name) {
  const Token token = nextToken(name, 0);
  const bool is_word = token.kind == Token::Kind::Word && token.text == name && name[0] >= 'A';
  const bool is_keyword = token.isAnyOf({"NULL", "TRUE", "FALSE", "INF", "INFINITY", "NAN", "NOT", "CASE", "INTERVAL",
                                         "SELECT", "WITH", "FROM", "DISTINCT", "ALL", "TOP", "TABLE"});
  return is_word && !is_keyword ? std::string(name) : quoteIdentifier(name);
}
}  // namespace stoa
