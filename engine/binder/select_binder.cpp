// Binds a SELECT: each clause by that clause's rules.
#include <cmath>
#include "engine/binder/binder.h"
#include "engine/binder/expression_binder.h"
#include "engine/binder/from_binder.h"
#include "engine/binder/select_clauses.h"
#include "engine/binder/special_calls.h"
#include "engine/binder/subquery_binder.h"
#include "engine/context/context.h"
#include "engine/optimizer/optimizer.h"
#include "engine/plan/projection.h"
#include "sql/formatter.h"

namespace stoa {
namespace {
class SelectBinder final : public EnclosingQuery {
 public:
  SelectBinder(const ast::Select& select, Plan& plan, const Surroundings& around)
      : select_(select),
        plan_(plan),
        around_(around),
        with_{select, select.with_subqueries.size(), around.with},
        functions_(around.context.functionContext()) {}

  BoundQuery bind() {
    const auto make_binder = [this](SourceColumns& source) { return makeBinder(source); };
    from_.emplace(select_, FromScope{plan_, around_, with_, functions_, make_binder});
    source_ = &from_->columns();
    ExpressionBinder binder = makeBinder(*source_);
    Schema header = bindColumns(binder);
    if (select_.prewhere)
      clauses_.filters.push_back(condition(binder.bindWithoutAggregates(*select_.prewhere, "PREWHERE")));
    if (select_.where) clauses_.filters.push_back(condition(binder.bindWithoutAggregates(*select_.where, "WHERE")));
    bindGroupBy(binder);
    if (select_.having) clauses_.having = condition(binder.bind(*select_.having));
    clauses_.windows.refuseIn(clauses_.having, "HAVING");
    if (select_.qualify) clauses_.qualify = condition(binder.bind(*select_.qualify));
    bindOrderBy(binder);
    if (clauses_.keys.empty() && !clauses_.aggregates.empty() &&
        around_.context.settings()->empty_result_for_aggregation_by_empty_set) {
      clauses_.keys.push_back(makeLiteral(Value(0U)));
    }
    if (select_.limit) clauses_.limit.limit = rowCount(binder.bind(*select_.limit), "LIMIT");
    if (select_.offset) clauses_.limit.offset = rowCount(binder.bind(*select_.offset), "OFFSET");
    clauses_.distinct = select_.distinct;

    PlanNode node = from_->finish();
    addClauseSteps(clauses_, node, plan_);
    for (ExpressionPtr& column : clauses_.columns) {
      if (!column->isConstant()) column = nullptr;
    }
    return {std::move(node), std::move(header), std::move(clauses_.columns)};
  }

  std::vector<ExpressionPtr> bindOver(const Schema& columns) {
    SourceColumns source = SourceColumns::byPosition(columns);
    source_ = &source;
    ExpressionBinder binder = makeBinder(source);
    std::vector<ExpressionPtr> bound;
    for (const ast::ExprPtr& column : select_.columns)
      bound.push_back(binder.bindWithoutAggregates(*column, "this statement"));
    return bound;
  }

  ExpressionPtr addAggregate(BoundAggregate aggregate, std::vector<Value> parameters,
                             std::vector<ExpressionPtr> arguments) override {
    for (const SelectClauses::Aggregate& known : clauses_.aggregates) {
      if (std::ranges::equal(known.arguments, arguments, SameExpression()) && known.function.name == aggregate.name &&
          known.function.distinct == aggregate.distinct && known.function.filtered == aggregate.filtered &&
          known.function.result == aggregate.result && known.parameters == parameters) {
        return known.result;
      }
    }
    ExpressionPtr result = columnOf(plan_, plan_.addColumn({}, aggregate.result));
    clauses_.aggregates.push_back({result, std::move(aggregate), std::move(parameters), std::move(arguments)});
    return result;
  }

  ExpressionPtr addWindowCall(WindowCall call) override { return clauses_.windows.add(std::move(call), plan_); }
  std::span<const ast::Select::NamedWindow> namedWindows() const override { return select_.windows; }

  bool allowsIntrospection() const override { return around_.context.settings()->allow_introspection_functions; }

  ExpressionPtr bindSubquery(const ast::Select& subquery, const SubqueryQuestion& question,
                             ExpressionBinder& binder) override {
    // No join can be added for an expression in FROM, or outside a SELECT.
    CorrelatedSubqueries* correlated = from_ ? &clauses_.subqueries : nullptr;
    return stoa::bindSubquery(subquery, question, binder, {plan_, around_, with_, functions_}, correlated);
  }

  const ast::Expr* findOuterAlias(std::string_view name) const override {
    for (const WithScope* scope = around_.with; scope != nullptr; scope = scope->outer) {
      for (const ast::ExprPtr& definition : scope->select.with_aliases) {
        if (definition->alias == name) return definition.get();
      }
    }
    return nullptr;
  }

  ExpressionPtr findOuterName(const ast::Expr& identifier) override {
    return around_.outer_source != nullptr ? around_.outer_source->find(identifier) : nullptr;
  }

 private:
  ExpressionBinder makeBinder(SourceColumns& source) {
    ExpressionBinder binder(source, functions_, around_.statement.limits, this);
    for (const ast::ExprPtr& expression : select_.expressions()) {
      if (!namesJoinedColumn(select_, expression)) binder.declareAliases(*expression);
    }
    return binder;
  }

  Schema bindColumns(ExpressionBinder& binder) {
    clauses_.columns = binder.bindList(select_.columns);
    if (clauses_.columns.empty())
      throw Error(ErrorCode::EMPTY_LIST_OF_COLUMNS_QUERIED, "EXCEPT leaves no column to select");
    Schema header;
    header.reserve(clauses_.columns.size());
    const auto add = [&](std::string name) {
      header.push_back({std::move(name), clauses_.columns[header.size()]->type});
    };
    for (const ast::ExprPtr& column : select_.columns) {
      if (column->kind != ast::Expr::Kind::Asterisk) {
        add(binder.nameOf(*column));
        continue;
      }
      for (const size_t position : source_->expand(*column)) {
        const std::string& name = source_->schema()[position].name;
        add(source_->prefixOf(position, binder.hasAlias(name)) + name);
      }
    }
    return header;
  }

  static ExpressionPtr condition(ExpressionPtr expression) {
    if (expression->type.isNumber() || expression->type.id() == TypeId::Nothing) return expression;
    throw Error(ErrorCode::ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER, "A condition must be a number, but this one has type {}",
                expression->type.name());
  }

  /// The result column that an integer in GROUP BY or ORDER BY stands for, or null. -1 is the last.
  ExpressionPtr columnAtPosition(const ast::Expr& key) const {
    const Value& value = key.value;
    if (!key.alias.empty() || key.is_bool || !value.isNumber() || value.kind() == Value::Kind::Float) return nullptr;
    const auto count = static_cast<Int64>(clauses_.columns.size());
    if (value == Value(0) || value > Value(count) || value < Value(-count)) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "There is no result column at position {}: the query selects {}",
                  formatLiteral(value), count);
    }
    const auto position = value.as<Int64>();
    return clauses_.columns[position > 0 ? position - 1 : count + position];
  }

  bool hasAggregate(const Expression& expression) const {
    const auto is_result = [&](const SelectClauses::Aggregate& one) { return one.result.get() == &expression; };
    if (clauses_.windows.occurIn(expression)) return true;
    if (expression.isColumn()) return expression.name.empty() && std::ranges::any_of(clauses_.aggregates, is_result);
    return std::ranges::any_of(expression.arguments, [this](const ExpressionPtr& part) { return hasAggregate(*part); });
  }

  /// GROUP BY ALL takes the largest parts of the result columns that hold no aggregate.
  void addKeysWithin(const ExpressionPtr& expression) {
    if (hasAggregate(*expression)) {
      for (const ExpressionPtr& argument : expression->arguments) addKeysWithin(argument);
    } else if (!expression->isConstant()) {
      clauses_.keys.push_back(expression);
    }
  }

  void bindGroupBy(ExpressionBinder& binder) {
    if (select_.group_by_all) {
      for (const ExpressionPtr& column : clauses_.columns) addKeysWithin(column);
    }
    for (const ast::ExprPtr& key : select_.group_by) {
      if (ExpressionPtr column = columnAtPosition(*key)) {
        if (hasAggregate(*column)) {
          throw Error(ErrorCode::ILLEGAL_AGGREGATION, "GROUP BY {} names an aggregate", formatExpression(*key));
        }
        clauses_.keys.push_back(std::move(column));
        continue;
      }
      for (const ast::ExprPtr& element : key->alias.empty() ? ast::keyElements(key) : std::vector{key}) {
        clauses_.keys.push_back(binder.bindWithoutAggregates(*element, "GROUP BY"));
      }
    }
    // GROUP BY () makes one group of any rows, but none of none.
    if (!select_.group_by.empty() && clauses_.keys.empty()) clauses_.keys.push_back(makeLiteral(Value(0U)));
  }

  void bindOrderBy(ExpressionBinder& binder) {
    for (const ast::OrderKey& key : select_.order_by) {
      const SortOrder order{key.descending, key.nulls_first};
      if (key.expression) {
        ExpressionPtr column = columnAtPosition(*key.expression);
        clauses_.sort_keys.push_back({column ? column : binder.bind(*key.expression), order});
        continue;
      }
      if (binder.hasAlias("all")) throw Error(ErrorCode::BAD_ARGUMENTS, "ORDER BY ALL is ambiguous: `all` is an alias");
      for (const ExpressionPtr& column : clauses_.columns) clauses_.sort_keys.push_back({column, order});
    }
  }

  static UInt64 rowCount(const ExpressionPtr& expression, std::string_view clause) {
    const bool is_constant = expression->type.isNumber() && columnsOf(*expression).empty();
    const Value count = is_constant ? toConstant(expression)->value : Value();
    if (!count.isNumber() || count > Value(UINT64_MAX)) {
      throw Error(ErrorCode::INVALID_LIMIT_EXPRESSION, "{} takes a constant number of rows", clause);
    }
    if (count < Value(0) || std::trunc(count.as<Float64>()) != count.as<Float64>()) {
      throw Error(ErrorCode::NOT_IMPLEMENTED, "A negative or fractional {} is not implemented", clause);
    }
    return count.as<UInt64>();
  }

  const ast::Select& select_;
  Plan& plan_;
  const Surroundings& around_;
  const WithScope with_;
  const FunctionContext functions_;
  std::optional<FromBinder> from_;
  SourceColumns* source_ = nullptr;
  SelectClauses clauses_;
};

}  // namespace

BoundQuery bindQuery(const ast::Select& select, Plan& plan, const Surroundings& around) {
  if (around.depth > BindLimits::kMaxSubqueryDepth) {
    throw Error(ErrorCode::TOO_DEEP_SUBQUERIES, "Subqueries nest more than {} deep", BindLimits::kMaxSubqueryDepth);
  }
  constexpr size_t kNodesPerQuery = 100;
  around.statement.limits.charge({.nodes = kNodesPerQuery});
  if (select.settings.empty()) return SelectBinder(select, plan, around).bind();
  const std::shared_ptr<Context> own = around.context.child(select.settings);
  const Surroundings changed{around.statement, *own, around.with, around.outer_source, around.depth};
  return SelectBinder(select, plan, changed).bind();
}

Plan bindSelect(const ast::Select& select, const Context& context) {
  Plan plan;
  StatementState statement{context};
  BoundQuery query = bindQuery(select, plan, {statement, context});
  plan.root = std::move(query.node);
  plan.header = std::move(query.header);
  return plan;
}

std::vector<ExpressionPtr> bindRowExpressions(std::vector<ast::ExprPtr> expressions, const Schema& columns,
                                              const Context& context) {
  const ast::Select select{.columns = std::move(expressions)};
  Plan unused;
  StatementState statement{context};
  const Surroundings around{statement, context};
  return SelectBinder(select, unused, around).bindOver(columns);
}

Plan planSelect(const ast::Select& select, const Context& context) {
  Plan plan = bindSelect(select, context);
  optimize(plan, context);
  return plan;
}
}  // namespace stoa
