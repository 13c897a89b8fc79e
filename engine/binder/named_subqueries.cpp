#include "engine/binder/named_subqueries.h"
#include "common/types/supertype.h"
#include "engine/binder/set_operation_binder.h"
#include "engine/context/context.h"
#include "engine/operators/recursion.h"

namespace stoa {
namespace {
BoundQuery scanWhole(std::shared_ptr<const TableReader> table, Plan& plan, const Context& context) {
  const Schema header = table->schema();
  ScanStep scan{std::move(table), {.output_count = header.size()}};
  for (size_t i = 0; i < header.size(); ++i) {
    scan.request.columns.push_back({plan.addColumn(header[i].name, header[i].type), i});
  }
  return {{.step = std::move(scan), .max_threads = context.maxThreads()},
          header,
          std::vector<ExpressionPtr>(header.size())};
}

/// The union of some of the operands of `whole`.
ast::Select partOf(ast::Select whole, size_t begin, size_t end) {
  std::vector<ast::SelectPtr>& operands = whole.set_operation->operands;
  operands.resize(end);
  operands.erase(operands.begin(), operands.begin() + static_cast<std::ptrdiff_t>(begin));
  return whole;
}

/// Returns whether a type had to grow to hold the step's values.
bool widen(Schema& header, const Schema& step) {
  if (step.size() != header.size()) {
    throw Error(ErrorCode::UNION_ALL_RESULT_STRUCTURES_MISMATCH,
                "A recursive query begins with {} columns, but its step gives {}", header.size(), step.size());
  }
  bool grew = false;
  for (size_t i = 0; i < header.size(); ++i) {
    const DataType types[] = {header[i].type, step[i].type};
    const DataType wider = types[0] == types[1] ? types[0] : findSupertype(types).value_or(types[0]);
    grew |= wider != types[0];
    header[i].type = wider;
  }
  return grew;
}

/// Null if the query is no union that reads itself.
std::shared_ptr<TableReader> bindRecursion(const ast::Select::NamedSubquery& named, WithScope scope,
                                           const Surroundings& around) {
  constexpr size_t kMaxWidenings = 10;
  const ast::Select* query = named.query.get();
  std::span<const std::string> names;
  if (query->from && !query->from->column_names.empty() && query->from->alias == named.name) {  // WITH name (a, b) AS
    names = query->from->column_names;
    query = query->from->subquery.get();
  }
  if (query == nullptr || !query->set_operation || query->set_operation->kind != ast::SetOperation::Kind::Union) {
    return nullptr;
  }
  const Surroundings inside = around.inner(&scope, nullptr);
  Recursion recursion{.max_steps = around.context.settings()->max_recursive_cte_evaluation_depth};
  BoundQuery first = bindQuery(partOf(*query, 0, 1), recursion.first, inside);
  Schema header = first.header;
  if (!names.empty() && names.size() != header.size()) return nullptr;
  for (size_t i = 0; i < names.size(); ++i) header[i].name = names[i];

  const ast::Select rest = partOf(*query, 1, query->set_operation->operands.size());
  BoundQuery step;
  for (size_t round = 0; round == 0 || (round < kMaxWidenings && widen(header, step.header)); ++round) {
    bool is_read = false;
    recursion.step = {};
    recursion.working = std::make_shared<WorkingTable>(named.name, header);
    const WithScope::Recursive own{recursion.working, is_read};
    scope.recursive = &own;
    step = bindQuery(rest, recursion.step, inside);
    scope.recursive = nullptr;
    if (!is_read) return nullptr;
  }
  if (!keepsDuplicates(*query->set_operation, *around.context.settings())) {
    throw Error(ErrorCode::UNSUPPORTED_METHOD, "The recursive query {} must use UNION ALL", named.name);
  }
  convertColumns(first, header, recursion.first, around.context.functionContext());
  convertColumns(step, header, recursion.step, around.context.functionContext());
  recursion.first.root = std::move(first.node);
  recursion.step.root = std::move(step.node);
  return makeRecursiveReader(std::move(recursion), around.statement.context);
}
}  // namespace

std::optional<BoundQuery> bindNamedSubquery(std::string_view name, const WithScope& with, Plan& plan,
                                            const Surroundings& around) {
  if (with.recursive != nullptr && with.recursive->table->name() == name) {
    with.recursive->is_read = true;
    return scanWhole(with.recursive->table, plan, around.context);
  }
  for (size_t i = 0; i < with.visible_subqueries; ++i) {
    const ast::Select::NamedSubquery& named = with.select.with_subqueries[i];
    if (named.name != name) continue;
    const WithScope own{with.select, i, with.outer};
    if (auto table = named.recursive ? bindRecursion(named, own, around) : nullptr) {
      return scanWhole(std::move(table), plan, around.context);
    }
    return bindQuery(*named.query, plan, around.inner(&own, around.outer_source));
  }
  return with.outer != nullptr ? bindNamedSubquery(name, *with.outer, plan, around) : std::nullopt;
}
}  // namespace stoa
