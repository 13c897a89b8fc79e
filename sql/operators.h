// The operators: how each is written, the function that it stands for, and how tightly it binds.
#pragma once
#include <cstdint>
#include <string_view>

namespace stoa {
enum class Precedence : uint8_t { Lambda, Ternary, Or, And, Not, Is, Between, Compare, Concat, Add, Multiply, Negate };

struct Operator {
  enum class Form : uint8_t {
    Binary,
    Chain,  ///< `a AND b AND c` is one call.
    Postfix,
  };
  std::string_view phrase;
  std::string_view function;
  Precedence precedence;
  Form form = Form::Binary;
};

/// Those that follow an operand. The formatter uses a function's first row.
inline constexpr Operator kOperators[] = {
    {"AND", "and", Precedence::And, Operator::Form::Chain},
    {"OR", "or", Precedence::Or, Operator::Form::Chain},
    {"=", "equals", Precedence::Compare},
    {"==", "equals", Precedence::Compare},
    {"!=", "notEquals", Precedence::Compare},
    {"<>", "notEquals", Precedence::Compare},
    {"<", "less", Precedence::Compare},
    {"<=", "lessOrEquals", Precedence::Compare},
    {">", "greater", Precedence::Compare},
    {">=", "greaterOrEquals", Precedence::Compare},
    {"+", "plus", Precedence::Add},
    {"-", "minus", Precedence::Add},
    {"*", "multiply", Precedence::Multiply},
    {"/", "divide", Precedence::Multiply},
    {"%", "modulo", Precedence::Multiply},
    {"MOD", "modulo", Precedence::Multiply},
    {"DIV", "intDiv", Precedence::Multiply},
    {"||", "concat", Precedence::Concat, Operator::Form::Chain},
    {"LIKE", "like", Precedence::Compare},
    {"ILIKE", "ilike", Precedence::Compare},
    {"NOT LIKE", "notLike", Precedence::Compare},
    {"NOT ILIKE", "notILike", Precedence::Compare},
    {"REGEXP", "match", Precedence::Compare},
    {"IN", "in", Precedence::Compare},
    {"NOT IN", "notIn", Precedence::Compare},
    {"GLOBAL IN", "globalIn", Precedence::Compare},
    {"GLOBAL NOT IN", "globalNotIn", Precedence::Compare},
    {"IS NOT DISTINCT FROM", "isNotDistinctFrom", Precedence::Is},
    {"<=>", "isNotDistinctFrom", Precedence::Compare},
    {"IS DISTINCT FROM", "isDistinctFrom", Precedence::Is},
    {"IS NULL", "isNull", Precedence::Is, Operator::Form::Postfix},
    {"IS NOT NULL", "isNotNull", Precedence::Is, Operator::Form::Postfix},
    {"IS UNKNOWN", "isNull", Precedence::Is, Operator::Form::Postfix},
    {"IS NOT UNKNOWN", "isNotNull", Precedence::Is, Operator::Form::Postfix},
    {"->", "lambda", Precedence::Lambda},
};
}  // namespace stoa
