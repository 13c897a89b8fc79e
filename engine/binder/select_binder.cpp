// Binds a SELECT: each clause by that clause's rules.
#include <algorithm>
#include "engine/access/user.h"
#include "engine/binder/binder.h"
#include "engine/binder/clause_binder.h"
#include "engine/binder/expression_binder.h"
#include "engine/binder/from_binder.h"
#include "engine/binder/result_plan.h"
#include "engine/binder/set_operation_binder.h"
#include "engine/binder/subquery_binder.h"
#include "engine/context/context.h"
#include "engine/plan/projection.h"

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
      clauses_.filters.push_back(requireCondition(binder.bindWithoutAggregates(*select_.prewhere, "PREWHERE")));
    if (select_.where)
      clauses_.filters.push_back(requireCondition(binder.bindWithoutAggregates(*select_.where, "WHERE")));
    const ClauseBinder rest{select_, *functions_.settings, binder, clauses_, plan_};
    if (rest.bindGroupBy()) rebindColumns(binder, header);
    if (select_.having) clauses_.having = requireCondition(binder.bind(*select_.having));
    clauses_.windows.refuseIn(clauses_.having, "HAVING");
    if (select_.qualify) clauses_.qualify = requireCondition(binder.bind(*select_.qualify));
    rest.bindOrderBy(header);
    rest.bindLimits();
    rest.finishGrouping();
    clauses_.distinct = select_.distinct;

    PlanNode node = from_->finish();
    addClauseSteps(clauses_, node, plan_);
    for (ExpressionPtr& column : clauses_.columns) {
      if (!column->isConstant() || clauses_.fills()) column = nullptr;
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

  ExpressionPtr addGrouping(std::vector<ExpressionPtr> keys) override {
    for (const SelectClauses::Grouping& known : clauses_.groupings) {
      if (std::ranges::equal(known.keys, keys, SameExpression())) return known.result;
    }
    clauses_.groupings.push_back({columnOf(plan_, plan_.addColumn("grouping", TypeId::UInt64)), std::move(keys)});
    return clauses_.groupings.back().result;
  }

  ExpressionPtr addWindowCall(WindowCall call) override { return clauses_.windows.add(std::move(call), plan_); }
  std::span<const ast::Select::NamedWindow> namedWindows() const override { return select_.windows; }

  bool allowsIntrospection() const override {
    return around_.context.settings()->allow_introspection_functions && around_.context.user()->is_admin;
  }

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
    if (clauses_.columns.empty()) throw Error(ErrorCode::EMPTY_LIST_OF_COLUMNS_QUERIED, "No column is left to select");
    Schema header;
    header.reserve(clauses_.columns.size());
    for (const ast::ExprPtr& column : binder.expand(select_.columns)) {
      header.push_back({binder.nameOf(*column), clauses_.columns[header.size()]->type});
    }
    return header;
  }

  /// After GROUP BY has changed the types of its keys.
  void rebindColumns(ExpressionBinder& binder, Schema& header) {
    clauses_.windows = {};
    clauses_.columns = binder.bindList(select_.columns);
    for (size_t position = 0; position < header.size(); ++position)
      header[position].type = clauses_.columns[position]->type;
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

BoundQuery bindWithinSettings(const ast::Select& select, Plan& plan, const Surroundings& around) {
  return select.set_operation ? bindSetOperation(select, plan, around) : SelectBinder(select, plan, around).bind();
}
}  // namespace

ExpressionPtr requireCondition(ExpressionPtr expression) {
  if (expression->type.isNumber() || expression->type.id() == TypeId::Nothing) return expression;
  throw Error(ErrorCode::ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER, "A condition must be a number, but this one has type {}",
              expression->type.name());
}

BoundQuery bindQuery(const ast::Select& select, Plan& plan, const Surroundings& around) {
  if (around.depth > BindLimits::kMaxSubqueryDepth) {
    throw Error(ErrorCode::TOO_DEEP_SUBQUERIES, "Subqueries nest more than {} deep", BindLimits::kMaxSubqueryDepth);
  }
  constexpr size_t kNodesPerQuery = 100;
  around.statement.limits.charge({.nodes = kNodesPerQuery});
  if (select.settings.empty()) return bindWithinSettings(select, plan, around);
  const std::shared_ptr<Context> own = around.context.child(select.settings);
  const Surroundings changed{around.statement, *own, around.with, around.outer_source, around.depth};
  BoundQuery query = bindWithinSettings(select, plan, changed);
  // A subquery does not inherit these two.
  const auto own_value = [&](std::string_view name, UInt64 value) {
    return std::ranges::count(select.settings, name, &ast::Setting::name) > 0 ? value : 0;
  };
  const std::shared_ptr<const Settings> settings = own->settings();
  addSettingsLimit(query.node, own_value("offset", settings->offset), own_value("limit", settings->limit));
  return query;
}

Plan bindSelect(const ast::Select& select, const Context& context) {
  StatementState statement{context};
  return bindSelect(select, {statement, context});
}

Plan bindSelect(const ast::Select& select, const Surroundings& around) {
  Plan plan;
  BoundQuery query = bindQuery(select, plan, around);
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
}  // namespace stoa
