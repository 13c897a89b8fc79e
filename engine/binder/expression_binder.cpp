// Binds the expressions of one SELECT: names, aliases and calls.
#include "engine/binder/expression_binder.h"
#include <utility>
#include "common/suggest.h"
#include "common/text/ascii.h"
#include "engine/binder/binder.h"
#include "engine/binder/special_calls.h"
#include "engine/binder/substitution.h"
#include "engine/context/settings.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/lambdas/lambda.h"
#include "engine/functions/nested/subcolumns.h"
#include "engine/profiler/introspection.h"
#include "sql/formatter.h"

namespace stoa {
namespace {
using Kind = ast::Expr::Kind;

/// A folded constant's bytes are outside the memory budget, so they count towards the query's size instead.
size_t weightOf(const Value& constant) {
  constexpr size_t kBytesPerNode = 256;
  if (constant.kind() == Value::Kind::List) return constant.list().size() * sizeof(Value) / kBytesPerNode;
  return constant.kind() == Value::Kind::String ? constant.string().size() / kBytesPerNode : 0;
}

/// Standard SQL writes these functions without brackets.
bool isBracketlessFunction(std::string_view name) {
  return equalsIgnoringCase(name, "CURRENT_DATE") || equalsIgnoringCase(name, "CURRENT_TIMESTAMP");
}

std::vector<std::string> partsOf(const ast::Expr& identifier) {
  std::vector<std::string> parts = identifier.qualifiers;
  parts.push_back(identifier.name);
  return parts;
}

std::string dotted(std::span<const std::string> parts) {
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : ".") + part;
  return text;
}
}  // namespace

void ExpressionBinder::declareAliases(const ast::Expr& expression) {
  if (!expression.alias.empty()) {
    const ast::Expr& first = *aliases_.try_emplace(expression.alias, Alias{&expression}).first->second.definition;
    if (&first != &expression && formatExpression(first) != formatExpression(expression)) {
      throw Error(ErrorCode::MULTIPLE_EXPRESSIONS_FOR_ALIAS, "Two different expressions have one alias: {} and {}",
                  formatExpression(first), formatExpression(expression));
    }
  }
  if (expression.isCall("lambda")) return;
  for (const ast::ExprPtr& parameter : expression.parameters) declareAliases(*parameter);
  for (const ast::ExprPtr& argument : expression.arguments) declareAliases(*argument);
  if (!expression.window) return;
  for (const ast::ExprPtr& part : expression.window->expressions()) declareAliases(*part);
}

ExpressionPtr ExpressionBinder::bind(const ast::Expr& expression) {
  const auto found =
      expression.alias.empty() || !lambda_parameters_.empty() ? aliases_.end() : aliases_.find(expression.alias);
  return found == aliases_.end() || found->second.expanding ? bindIgnoringAlias(expression) : bindAlias(found->second);
}

ExpressionPtr ExpressionBinder::bindWithoutAggregates(const ast::Expr& expression, std::string_view place) {
  const std::string_view outer_place = std::exchange(no_aggregates_in_, place);
  ExpressionPtr bound = bind(expression);
  no_aggregates_in_ = outer_place;
  return bound;
}

std::vector<ExpressionPtr> ExpressionBinder::bindList(std::span<const ast::ExprPtr> expressions) {
  std::vector<ExpressionPtr> bound;
  bound.reserve(expressions.size());
  for (const ast::ExprPtr& expression : expressions) {
    if (expression->kind != Kind::Asterisk && !expression->isCall("untuple")) {
      bound.push_back(bind(*expression));
      continue;
    }
    for (const ast::ExprPtr& column : expand({&expression, 1})) bound.push_back(bindIgnoringAlias(*column));
  }
  return bound;
}

ExpressionPtr ExpressionBinder::bindAlias(Alias& alias) {
  // Where aggregates are refused, binding it again finds the one to blame.
  if (alias.bound && !after_grouping_ && (!alias.has_aggregate || no_aggregates_in_.empty())) {
    limits_.charge(alias.cost);
    aggregates_met_ += alias.has_aggregate ? 1 : 0;
    return alias.bound;
  }
  const size_t cycles_before = cycles_cut_;
  const size_t aggregates_before = aggregates_met_;
  const Alias* outer = std::exchange(innermost_alias_, &alias);
  std::vector<ExpressionPtr> hidden = std::exchange(lambda_parameters_, {});
  alias.expanding = true;
  ExpressionPtr bound;
  alias.cost = limits_.measure([&] { bound = bindIgnoringAlias(*alias.definition); });
  alias.expanding = false;
  lambda_parameters_ = std::move(hidden);
  innermost_alias_ = outer;
  alias.has_aggregate = aggregates_met_ != aggregates_before;
  if (cycles_cut_ == cycles_before) alias.bound = bound;
  return bound;
}

ExpressionPtr ExpressionBinder::bindIgnoringAlias(const ast::Expr& expression) {
  const BindLimits::Level level(limits_);
  switch (expression.kind) {
    case Kind::Literal:
      limits_.charge({.nodes = weightOf(expression.value)});
      return expression.is_bool ? makeConstant(expression.value, TypeId::Bool) : makeLiteral(expression.value);
    case Kind::Identifier:
      return grouped(bindIdentifier(expression));
    case Kind::Subquery:
      return bindSubquery(*expression.subquery, {SubqueryUse::Scalar});
    case Kind::Asterisk:
      throw Error(ErrorCode::UNSUPPORTED_METHOD, "* may stand only among result columns or a function's arguments");
    case Kind::Call:
      break;
  }
  ExpressionPtr call = bindCall(expression);
  limits_.charge({.nodes = weightOf(call->value)});
  return grouped(std::move(call));
}

ExpressionPtr ExpressionBinder::grouped(ExpressionPtr expression) const {
  return after_grouping_ && no_aggregates_in_.empty() ? after_grouping_(expression) : std::move(expression);
}

ExpressionPtr ExpressionBinder::findName(const std::string& name) {
  for (size_t i = lambda_parameters_.size(); i-- > 0;) {
    if (lambda_parameters_[i]->name == name) return lambda_parameters_[i];
  }
  if (const auto found = aliases_.find(name); found != aliases_.end()) {
    const bool yields = functions_.settings && functions_.settings->prefer_column_name_to_alias && source_.find(name);
    if (!found->second.expanding && !yields) return bindAlias(found->second);
    if (&found->second != innermost_alias_) ++cycles_cut_;
  }
  if (const std::optional<size_t> position = source_.find(name)) return source_.column(*position);
  const ast::Expr* outer = query_ != nullptr && !hasAlias(name) ? query_->findOuterAlias(name) : nullptr;
  return outer != nullptr ? bindAlias(aliases_.try_emplace(outer->alias, Alias{outer}).first->second) : nullptr;
}

/// The first parts may name the table, the last ones subcolumns, and a column's own name may hold dots.
ExpressionPtr ExpressionBinder::findQualifiedName(const ast::Expr& identifier) {
  constexpr size_t kMaxParts = 16;
  if (identifier.qualifiers.size() >= kMaxParts) return nullptr;
  const std::vector<std::string> all_parts = partsOf(identifier);
  const std::span<const std::string> parts = all_parts;
  for (const size_t first : {2, 1, 0}) {
    if (first > 0 && (first >= parts.size() || !source_.isNamedBy(parts.first(first)))) continue;
    for (size_t end = parts.size(); end > first; --end) {
      const std::string name = dotted(parts.subspan(first, end - first));
      const std::optional<size_t> position = source_.find(parts.first(first), name);
      ExpressionPtr value = first == 0 ? findName(name) : (position ? source_.column(*position) : nullptr);
      for (const std::string& part : parts.subspan(end)) {
        if (value) value = makeSubcolumn(value, part, functions_);
      }
      if (value) return value;
    }
  }
  return nullptr;
}

ExpressionPtr ExpressionBinder::findIdentifier(const ast::Expr& identifier) {
  ExpressionPtr found = identifier.isBareName() ? findName(identifier.name) : findQualifiedName(identifier);
  return found || query_ == nullptr ? found : query_->findOuterName(identifier);
}

ExpressionPtr ExpressionBinder::bindIdentifier(const ast::Expr& identifier) {
  if (!identifier.value.isNull()) return source_.column(identifier.value.as<size_t>());
  if (ExpressionPtr found = findIdentifier(identifier)) return found;
  if (identifier.isBareName() && isBracketlessFunction(identifier.name)) {
    return makeCall(equalsIgnoringCase(identifier.name, "CURRENT_DATE") ? "today" : "now", {}, functions_);
  }
  failUnknownName(identifier);
}

void ExpressionBinder::failUnknownName(const ast::Expr& identifier) const {
  const std::string name = formatExpression(
      *ast::makeExpr({.kind = Kind::Identifier, .name = identifier.name, .qualifiers = identifier.qualifiers}));
  if (identifier.isBareName() && hasAlias(identifier.name)) {
    throw Error(ErrorCode::UNKNOWN_IDENTIFIER, "The alias {} is defined through itself, and no column has that name",
                name);
  }
  std::vector<std::string> known;
  for (const NamedType& column : source_.schema()) known.push_back(column.name);
  for (const auto& [alias, definition] : aliases_) {
    if (!definition.expanding) known.emplace_back(alias);
  }
  throw Error(ErrorCode::UNKNOWN_IDENTIFIER, "Unknown identifier {}{}", name, suggestNearest(identifier.name, known));
}

ExpressionPtr ExpressionBinder::bindCall(const ast::Expr& call) {
  if (isIntrospectionFunction(call.name) && (query_ == nullptr || !query_->allowsIntrospection())) {
    throw Error(ErrorCode::FUNCTION_NOT_ALLOWED,
                "Function {} needs an administrator's SELECT with allow_introspection_functions = 1", call.name);
  }
  if (call.window) return bindWindowCall(call);
  if (call.nulls != ast::Expr::Nulls::Unspecified) return bindAggregateCall(call);
  if (call.name == "grouping") return bindGroupingCall(call);
  if (ExpressionPtr special = bindSpecialCall(call, *this)) return special;
  const bool is_scalar = call.is_operator || FunctionRegistry::instance().find(call.name) != nullptr;
  if (!is_scalar && isAggregateFunction(call.name)) return bindAggregateCall(call);
  if (const ast::ExprPtr body = is_scalar ? nullptr : applyNamedLambda(call, *this)) return bind(*body);
  // A misspelt aggregate is unknown, whatever else is wrong with its call.
  if (!is_scalar && (call.distinct || !call.parameters.empty())) FunctionRegistry::instance().get(call.name);
  if (call.distinct)
    throw Error(ErrorCode::UNKNOWN_FUNCTION, "Only aggregates take DISTINCT, and {} is none", call.name);
  if (!call.parameters.empty()) {
    throw Error(ErrorCode::FUNCTION_CANNOT_HAVE_PARAMETERS, "Function {} takes no parameters", call.name);
  }
  return makeCall(call.name, bindList(call.arguments), functions_);
}

ExpressionPtr ExpressionBinder::bindSubquery(const ast::Select& subquery, const SubqueryQuestion& question) {
  if (query_ == nullptr) throw Error(ErrorCode::NOT_IMPLEMENTED, "A subquery is implemented only within a SELECT");
  return query_->bindSubquery(subquery, question, *this);
}

BoundLambda ExpressionBinder::bindLambda(const ast::Expr& lambda, std::span<const DataType> types) {
  constexpr ColumnId kFirstParameter = 1U << 31;  // Beyond every column of a plan.
  const size_t outer_count = lambda_parameters_.size();
  BoundLambda bound;
  for (size_t i = 0; i < types.size(); ++i) {
    const std::string& name = lambda.arguments[0]->arguments[i]->name;
    bound.parameters.push_back(makeColumn(kFirstParameter + outer_count + i, name, types[i]));
    lambda_parameters_.push_back(bound.parameters.back());
  }
  bound.body = bind(*lambda.arguments[1]);
  limits_.charge({.nodes = bound.body->nodes});
  lambda_parameters_.resize(outer_count);
  return bound;
}

const ast::Expr& ExpressionBinder::lookThroughAlias(const ast::Expr& expression) const {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the syntax tree outlives the binder.
  if (!expression.isBareName()) return expression;
  if (const auto found = aliases_.find(expression.name); found != aliases_.end()) {
    return found->second.expanding ? expression : *found->second.definition;
  }
  const bool may_be_outer = query_ != nullptr && !source_.find(expression.name);
  const ast::Expr* outer = may_be_outer ? query_->findOuterAlias(expression.name) : nullptr;
  return outer != nullptr ? *outer : expression;
}

/// Without the table's name, unless that tells it from another column or an alias.
std::string ExpressionBinder::nameOfQualified(const ast::Expr& identifier) const {
  const std::vector<std::string> all_parts = partsOf(identifier);
  const std::span<const std::string> parts = all_parts;
  for (size_t first = std::min<size_t>(2, parts.size() - 1); first > 0; --first) {
    const std::string name = dotted(parts.subspan(first));
    std::optional<size_t> position = source_.find(parts.first(first), name);
    if (!position) position = source_.find(parts.first(first), parts[first]);
    if (position) return source_.prefixOf(*position, hasAlias(name), parts.first(first)) + name;
  }
  return dotted(parts);
}

std::string ExpressionBinder::nameOf(const ast::Expr& expression) {
  return columnName(expression, [this](const ast::Expr& leaf) {
    if (leaf.kind == Kind::Subquery) return fmt::format("_subquery_{}", ++subqueries_named_);
    if (leaf.kind == Kind::Identifier) return nameOfQualified(leaf);
    std::string names;
    for (const ast::ExprPtr& column : expandAsterisk(leaf)) names += (names.empty() ? "" : ", ") + nameOf(*column);
    return names;
  });
}

ExpressionPtr bindExpression(const ast::Expr& expression, const Schema& columns, const FunctionContext& context) {
  SourceColumns source = SourceColumns::byPosition(columns);
  BindLimits limits;
  ExpressionBinder binder(source, context, limits, nullptr);
  binder.declareAliases(expression);
  return binder.bind(expression);
}

ExpressionPtr bindConstant(const ast::Expr& expression, const FunctionContext& context) {
  return toConstant(bindExpression(expression, {}, context));
}
}  // namespace stoa
