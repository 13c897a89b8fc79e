#include "engine/optimizer/size_estimator.h"
#include <algorithm>
#include <cmath>
#include <map>

namespace stoa {
namespace {
constexpr double kUnknownRows = 10'000;
/// More than any table has rows, so that another guess always takes precedence.
constexpr double kUnknownValues = 1e18;
/// The share of rows with a given value, in a column whose range says nothing.
constexpr double kEqualShare = 0.05;
constexpr double kOtherShare = 0.3;

bool isLowerBound(const Expression& condition) {
  return condition.isCall("greater") || condition.isCall("greaterOrEquals");
}
bool isUpperBound(const Expression& condition) { return condition.isCall("less") || condition.isCall("lessOrEquals"); }
}  // namespace

Size SizeEstimator::sizeOf(const PlanNode& node) {
  if (const auto* scan = node.as<ScanStep>()) return sizeOfScan(*scan);
  if (const auto* join = node.as<JoinStep>()) return sizeOfJoin(node, *join);
  Size size = sizeOf(node.inputs[0]);
  for (const PlanNode& input : std::span(node.inputs).subspan(1)) {
    const Size more = sizeOf(input);
    size = {size.rows + more.rows, size.table_rows + more.table_rows, size.known && more.known};
  }
  if (const auto* filter = node.as<FilterStep>()) {
    size.rows *= selectivityOf(splitConjuncts(filter->condition));
  } else if (const auto* project = node.as<ProjectStep>()) {
    for (const auto& [id, expression] : project->items) {
      columns_[id] = expression->isColumn() ? factsOf(expression->column) : ColumnFacts{valuesOf(*expression)};
    }
  } else if (const auto* aggregate = node.as<AggregateStep>()) {
    double groups = 1;
    for (const ColumnId key : aggregate->keys) groups = std::min(groups * factsOf(key).values, kUnknownValues);
    size = {std::min(size.rows, groups), std::min(size.table_rows, groups), size.known || aggregate->keys.empty()};
  } else if (const auto* limit = node.as<LimitStep>(); limit != nullptr && limit->limit) {
    const auto rows = static_cast<double>(*limit->limit);
    size = {size.known ? std::min(size.rows, rows) : rows, size.table_rows};
  }
  size.rows = std::max(size.rows, 1.0);
  return size;
}

Size SizeEstimator::sizeOfScan(const ScanStep& scan) {
  const std::optional<UInt64> count = scan.table->rowCount();
  const double rows = count ? std::max(static_cast<double>(*count), 1.0) : kUnknownRows;
  for (const ScanColumn& column : scan.request.columns) {
    const auto [entry, is_new] = columns_.try_emplace(column.id, ColumnFacts{rows});
    const DataType& type = scan.table->schema()[column.index].type;
    if (!is_new || !(type.isNumber() || type.isDateOrTime() || type.isEnum())) continue;
    const std::optional<std::pair<Value, Value>> extremes = scan.table->extremes(column.index);
    if (!extremes || !extremes->first.isNumber()) continue;
    const auto [low, high] = entry->second.range.emplace(extremes->first.as<double>(), extremes->second.as<double>());
    if (!type.isFloat()) entry->second.values = std::min(rows, high - low + 1);
  }
  return {std::max(rows * selectivityOf(scan.request.filters), 1.0), rows, count.has_value()};
}

Size SizeEstimator::sizeOfJoin(const PlanNode& node, const JoinStep& join) {
  using Kind = JoinStep::Kind;
  const Size left = sizeOf(node.inputs[0]);
  const Size right = sizeOf(node.inputs[1]);
  std::vector<double> domains;
  for (const JoinStep::Key& key : join.keys)
    domains.push_back(std::min(factsOf(key.left).values, factsOf(key.right).values));
  Size size = joined(left, right, domains);
  if (join.condition) size.rows *= selectivityOf(splitConjuncts(join.condition));
  const double kept = join.kind == Kind::Right ? right.rows : left.rows;
  if (join.matches != JoinStep::Matches::All) size.rows = std::min(size.rows, kept);
  if (join.kind != Kind::Inner && join.matches != JoinStep::Matches::Semi) size.rows = std::max(size.rows, kept);
  if (join.kind == Kind::Full) size.rows = std::max(size.rows, right.rows);
  return size;
}

Size SizeEstimator::joined(const Size& left, const Size& right, std::span<const double> domains) {
  double combinations = 1;
  for (const double domain : domains) combinations = std::min(combinations * domain, kUnknownValues);
  combinations = std::min({combinations, left.table_rows, right.table_rows});
  return {std::clamp(left.rows * right.rows / std::max(combinations, 1.0), 1.0, kUnknownValues),
          std::max(left.table_rows, right.table_rows), left.known && right.known};
}

SizeEstimator::ColumnFacts SizeEstimator::factsOf(ColumnId column) const {
  const auto found = columns_.find(column);
  return found == columns_.end() ? ColumnFacts{kUnknownValues} : found->second;
}

double SizeEstimator::valuesOf(const Expression& expression) const {
  double values = 1;
  for (const ColumnId column : columnsOf(expression)) values = std::max(values, factsOf(column).values);
  return values;
}

double SizeEstimator::domainOf(const Expression& equality) const {
  return std::min(valuesOf(*equality.arguments[0]), valuesOf(*equality.arguments[1]));
}

std::optional<double> SizeEstimator::shareOfRange(const Expression& condition) const {
  if (!isLowerBound(condition) && !isUpperBound(condition)) return std::nullopt;
  const Expression& column = *condition.arguments[0];
  const Value& bound = condition.arguments[1]->value;
  if (!column.isColumn() || !condition.arguments[1]->isConstant() || !bound.isNumber()) return std::nullopt;
  const auto range = factsOf(column.column).range;
  const double below = range ? (bound.as<double>() - range->first) / (range->second - range->first) : NAN;
  if (!std::isfinite(below)) return std::nullopt;
  return std::clamp(isUpperBound(condition) ? below : 1 - below, 0.0, 1.0);
}

double SizeEstimator::selectivityOf(const Conditions& conditions) const {
  constexpr double kLeastShare = 0.001;
  double share = 1;
  // The bounds on one column cut off different rows, and so are not independent.
  std::map<ColumnId, double> cut_off;
  for (const ExpressionPtr& condition : conditions) {
    if (const std::optional<double> passing = shareOfRange(*condition)) {
      cut_off[condition->arguments[0]->column] += 1 - *passing;
    } else {
      share *= selectivityOf(*condition);
    }
  }
  for (const auto& [column, cut] : cut_off) share *= std::max(1 - cut, kLeastShare);
  return share;
}

double SizeEstimator::selectivityOf(const Expression& condition) const {
  if (condition.isCall("or")) {
    double failing = 1;
    for (const ExpressionPtr& branch : condition.arguments) failing *= 1 - selectivityOf(splitConjuncts(branch));
    return 1 - failing;
  }
  if (condition.isCall("not")) return 1 - selectivityOf(splitConjuncts(condition.arguments[0]));
  if (condition.isCall("notEquals") || condition.isCall("notIn") || condition.isCall("notLike") ||
      condition.isCall("isNotNull")) {
    return 1 - kEqualShare;
  }
  if (condition.isCall("like") || condition.isCall("isNull")) return kEqualShare;
  if (!condition.isCall("equals") && !condition.isCall("in")) return kOtherShare;
  const Expression& tested = *condition.arguments[0];
  const ColumnFacts facts = tested.isColumn() ? factsOf(tested.column) : ColumnFacts{kUnknownValues};
  const double each = facts.range ? 1 / facts.values : std::max(kEqualShare, 1 / facts.values);
  const size_t members = condition.isCall("in") ? condition.arguments[1]->value.list().size() : 1;
  return std::min(1.0, each * static_cast<double>(members));
}
}  // namespace stoa
