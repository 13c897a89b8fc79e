// The part of ExpressionBinder that turns `*` and COLUMNS(...), with what follows them, and untuple into expressions.
#include <algorithm>
#include "engine/binder/expression_binder.h"
#include "engine/binder/substitution.h"
#include "engine/functions/nested/tuples.h"
#include "engine/functions/strings/regex.h"
#include "sql/formatter.h"

namespace stoa {
namespace {
using ast::Expr;
using ast::ExprPtr;

struct Matched {
  std::string column;  ///< What EXCEPT and REPLACE know it by; empty after APPLY.
  ExprPtr source;
  ExprPtr value;
  std::string name;  ///< In the result, if it is not the value's.
};
using Matches = std::vector<Matched>;

ExprPtr withAlias(const Expr& expression, std::string alias) {
  Expr copy = expression;
  copy.alias = std::move(alias);
  return ast::makeExpr(std::move(copy));
}

/// Keeps the columns whose names hold a match, or those that do not.
void keepByPattern(Matches& matches, const std::string& pattern, bool matching) {
  Regex::Matcher matcher((Regex(pattern)));
  std::erase_if(matches, [&](const Matched& one) {
    std::string_view found;
    return !one.column.empty() && matcher.find(one.column, 0, {&found, 1}) != matching;
  });
}

void requireColumn(const Matches& matches, const std::string& name, const Expr& transformer) {
  if (!transformer.name.ends_with("STRICT") || std::ranges::count(matches, name, &Matched::column) > 0) return;
  throw Error(ErrorCode::BAD_ARGUMENTS, "{} names `{}`, which is not among the columns", transformer.name, name);
}

void except(Matches& matches, const Expr& transformer) {
  for (const ExprPtr& argument : transformer.arguments) {
    if (argument->isLiteral()) {
      keepByPattern(matches, argument->value.string(), false);
      continue;
    }
    requireColumn(matches, argument->name, transformer);
    std::erase_if(matches, [&](const Matched& one) { return one.column == argument->name; });
  }
}

/// Each replacement is also an alias in the other clauses. Among themselves, they see the columns as they were.
void replace(Matches& matches, const Expr& transformer) {
  const Substitute source_column = [&](const std::string& name) {
    const auto found = std::ranges::find(matches, name, &Matched::column);
    return found == matches.end() ? nullptr : found->source;
  };
  for (const ExprPtr& argument : transformer.arguments) {
    requireColumn(matches, argument->alias, transformer);
    for (Matched& one : matches) {
      if (one.column != argument->alias) continue;
      one.value = replaceNames(withAlias(*argument, {}), source_column);
      one.name = one.column;
    }
  }
}

void apply(Matches& matches, const Expr& transformer) {
  const Expr& lambda = *transformer.arguments[0];
  const std::string& parameter = lambda.arguments[0]->arguments[0]->name;
  for (Matched& one : matches) {
    const bool has_prefix = transformer.arguments.size() > 1;
    one.name = has_prefix ? transformer.arguments[1]->value.string() + one.source->name : "";
    one.column.clear();
    one.value =
        replaceNames(lambda.arguments[1], [&](const auto& name) { return name == parameter ? one.value : nullptr; });
    if (one.value->extent.height > kMaxSyntaxDepth) {
      throw Error(ErrorCode::TOO_DEEP_AST, "APPLY makes an expression more than {} levels deep", kMaxSyntaxDepth);
    }
  }
}

std::vector<size_t> positionsOf(const Expr& asterisk, const SourceColumns& source) {
  if (asterisk.arguments.empty() || asterisk.arguments[0]->isLiteral()) return source.expand(asterisk);
  std::vector<size_t> positions;
  for (const ExprPtr& name : asterisk.arguments) {
    const std::vector<std::string>& table = name->isBareName() ? asterisk.qualifiers : name->qualifiers;
    const std::optional<size_t> position = table.empty() ? source.find(name->name) : source.find(table, name->name);
    if (!position) throw Error(ErrorCode::UNKNOWN_IDENTIFIER, "Unknown column {} in COLUMNS", formatExpression(*name));
    positions.push_back(*position);
  }
  return positions;
}

/// Empty unless the asterisk follows the name of a Tuple.
Matches fieldsOfTuple(const Expr& asterisk, const SourceColumns& source, ExpressionBinder& binder) {
  const std::vector<std::string>& path = asterisk.qualifiers;
  if (path.empty() || !asterisk.arguments.empty() || source.isNamedBy(path)) return {};
  const ExpressionPtr tuple = binder.findIdentifier(
      {.kind = Expr::Kind::Identifier, .name = path.back(), .qualifiers = {path.begin(), path.end() - 1}});
  if (!tuple || tuple->type.id() != TypeId::Tuple) return {};
  Matches fields;
  for (const std::string& name : namesOfFields(tuple->type)) {
    const ExprPtr field = ast::makeExpr({.kind = Expr::Kind::Identifier, .name = name, .qualifiers = path});
    fields.push_back({name, field, field});
  }
  return fields;
}

std::vector<ExprPtr> untuple(const Expr& call, ExpressionBinder& binder) {
  const Call bound(call.name, binder.bindList(call.arguments), binder.functions(), true);
  bound.expectCount(1);
  bound.expectTypes(bound.type(0).id() == TypeId::Tuple && call.arguments.size() == 1, "a Tuple");
  std::vector<ExprPtr> fields;
  for (const std::string& name : namesOfFields(bound.type(0))) {
    Expr field{.kind = Expr::Kind::Call, .name = "tupleElement"};
    field.arguments = {call.arguments[0], ast::makeExpr({.kind = Expr::Kind::Literal, .value = Value(name)})};
    if (!call.alias.empty()) field.alias = call.alias + '.' + name;
    fields.push_back(ast::makeExpr(std::move(field)));
  }
  return fields;
}
}  // namespace

std::vector<ExprPtr> ExpressionBinder::expandAsterisk(const Expr& asterisk) {
  Matches matches = fieldsOfTuple(asterisk, source_, *this);
  for (const size_t position : matches.empty() ? positionsOf(asterisk, source_) : std::vector<size_t>()) {
    const std::string& name = source_.schema()[position].name;
    const auto replaces = [&](const ExprPtr& transformer) {
      return std::ranges::any_of(transformer->arguments, [&](const ExprPtr& one) { return one->alias == name; });
    };
    const bool is_hidden = hasAlias(name) && std::ranges::none_of(asterisk.parameters, replaces);
    const ExprPtr column = ast::makeExpr({.kind = Expr::Kind::Identifier,
                                          .value = Value(position),
                                          .name = source_.prefixOf(position, is_hidden) + name});
    matches.push_back({name, column, column});
  }
  limits_.charge({.nodes = matches.size()});
  if (!asterisk.arguments.empty() && asterisk.arguments[0]->isLiteral()) {
    keepByPattern(matches, asterisk.arguments[0]->value.string(), true);
  }
  for (const ExprPtr& transformer : asterisk.parameters) {
    const bool applies = transformer->name == "APPLY";
    if (applies) limits_.charge({.nodes = matches.size() * transformer->extent.bytes / 8});
    (applies ? apply : transformer->name.starts_with("EXCEPT") ? except : replace)(matches, *transformer);
  }
  std::vector<ExprPtr> expressions;
  expressions.reserve(matches.size());
  for (const Matched& one : matches)
    expressions.push_back(one.name.empty() ? one.value : withAlias(*one.value, one.name));
  return expressions;
}

std::vector<ExprPtr> ExpressionBinder::expand(std::span<const ExprPtr> expressions) {
  std::vector<ExprPtr> expanded;
  for (const ExprPtr& expression : expressions) {
    if (expression->kind == Expr::Kind::Asterisk) {
      std::ranges::move(expandAsterisk(*expression), std::back_inserter(expanded));
    } else if (expression->isCall("untuple")) {
      std::ranges::move(untuple(*expression, *this), std::back_inserter(expanded));
    } else {
      expanded.push_back(expression);
    }
  }
  return expanded;
}
}  // namespace stoa
