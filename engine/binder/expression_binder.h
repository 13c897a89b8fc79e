// Binds the expressions of one SELECT: names, aliases and calls.
#pragma once
#include <unordered_map>
#include "engine/aggregates/aggregate_function.h"
#include "engine/binder/bind_limits.h"
#include "engine/binder/source_columns.h"
#include "engine/binder/subquery.h"

namespace stoa {
class ExpressionBinder;
struct WindowCall;
struct BoundLambda;

/// What an expression may ask of the SELECT around it.
class EnclosingQuery {
 public:
  virtual ~EnclosingQuery() = default;
  /// The column that will hold the aggregate's result: the same one for the same call.
  virtual ExpressionPtr addAggregate(BoundAggregate aggregate, std::vector<Value> parameters,
                                     std::vector<ExpressionPtr> arguments) = 0;
  /// The same for grouping().
  virtual ExpressionPtr addGrouping(std::vector<ExpressionPtr> keys) = 0;
  /// The same for a call with OVER.
  virtual ExpressionPtr addWindowCall(WindowCall call) = 0;
  virtual std::span<const ast::Select::NamedWindow> namedWindows() const = 0;
  /// The subquery may read the names that `binder` knows.
  virtual ExpressionPtr bindSubquery(const ast::Select& subquery, const SubqueryQuestion& question,
                                     ExpressionBinder& binder) = 0;
  /// What the WITH of a query further out gives this name to, or null.
  virtual const ast::Expr* findOuterAlias(std::string_view name) const = 0;
  /// What the name means in a query further out, or null.
  virtual ExpressionPtr findOuterName(const ast::Expr& identifier) = 0;
  virtual bool allowsIntrospection() const = 0;
};

/// Expressions are bound over the source's columns, with each aggregate call replaced by the column of its result.
/// Whether they may use those columns after GROUP BY is for the caller to check.
///
/// An alias is visible in the whole query and hides a column of its name, except within its own definition.
class ExpressionBinder {
 public:
  /// Without a `query`, aggregates and subqueries are refused.
  ExpressionBinder(SourceColumns& source, const FunctionContext& functions, BindLimits& limits, EnclosingQuery* query)
      : source_(source), functions_(functions), limits_(limits), query_(query) {}

  /// Must see every expression of the query before any is bound. The tree must outlive this binder.
  void declareAliases(const ast::Expr& expression);
  bool hasAlias(std::string_view name) const { return aliases_.contains(name); }

  ExpressionPtr bind(const ast::Expr& expression);
  /// `place` completes "... is not allowed in".
  ExpressionPtr bindWithoutAggregates(const ast::Expr& expression, std::string_view place);
  /// With asterisks expanded.
  std::vector<ExpressionPtr> bindList(std::span<const ast::ExprPtr> expressions);
  /// Null if neither this query nor one further out has the name.
  ExpressionPtr findIdentifier(const ast::Expr& identifier);
  /// Replaces each asterisk by what it stands for. A column of the source becomes an Identifier whose `value` is its
  /// position, so that no alias hides it.
  std::vector<ast::ExprPtr> expand(std::span<const ast::ExprPtr> expressions);
  /// As a result column.
  std::string nameOf(const ast::Expr& expression);
  /// From now on, every part of an expression that is bound where aggregates are allowed goes through `read`.
  void readAfterGrouping(std::function<ExpressionPtr(const ExpressionPtr&)> read) { after_grouping_ = std::move(read); }

  // For the forms in special_calls.h.
  const FunctionContext& functions() const { return functions_; }
  /// The definition if `expression` is the name of an alias, else itself.
  const ast::Expr& lookThroughAlias(const ast::Expr& expression) const;
  ExpressionPtr bindSubquery(const ast::Select& subquery, const SubqueryQuestion& question);
  /// With one type for each of its parameters, which hide aliases and columns.
  BoundLambda bindLambda(const ast::Expr& lambda, std::span<const DataType> types);

 private:
  struct Alias {
    const ast::Expr* definition;
    bool expanding = false;
    ExpressionPtr bound;  ///< Kept if it is the same wherever the alias is used.
    BindLimits::Cost cost;
    bool has_aggregate = false;
  };

  ExpressionPtr bindAlias(Alias& alias);
  ExpressionPtr bindIgnoringAlias(const ast::Expr& expression);
  ExpressionPtr bindIdentifier(const ast::Expr& identifier);
  /// Null if there is no such alias or column.
  ExpressionPtr findName(const std::string& name);
  ExpressionPtr findQualifiedName(const ast::Expr& identifier);
  std::string nameOfQualified(const ast::Expr& identifier) const;
  [[noreturn]] void failUnknownName(const ast::Expr& identifier) const;
  ExpressionPtr bindCall(const ast::Expr& call);
  ExpressionPtr grouped(ExpressionPtr expression) const;
  std::vector<ast::ExprPtr> expandAsterisk(const ast::Expr& asterisk);  // In asterisks.cpp.
  ExpressionPtr bindGroupingCall(const ast::Expr& call);                // In group_binder.cpp.
  // In aggregate_calls.cpp.
  ExpressionPtr bindAggregateCall(const ast::Expr& call);
  ExpressionPtr bindWindowCall(const ast::Expr& call);
  void requireAggregatesAllowed(const ast::Expr& call) const;

  SourceColumns& source_;
  const FunctionContext& functions_;
  BindLimits& limits_;
  EnclosingQuery* query_;
  std::unordered_map<std::string_view, Alias> aliases_;
  const Alias* innermost_alias_ = nullptr;
  /// Of the lambdas around what is being bound, outermost first. Aliases and aggregates do not see them.
  std::vector<ExpressionPtr> lambda_parameters_;
  /// How often an alias was passed over because it was being expanded further out than the innermost one.
  size_t cycles_cut_ = 0;
  size_t aggregates_met_ = 0;
  size_t subqueries_named_ = 0;
  std::string_view no_aggregates_in_;
  std::function<ExpressionPtr(const ExpressionPtr&)> after_grouping_;
};
}  // namespace stoa
