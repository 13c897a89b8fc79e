// Binds one JOIN: what its rows must satisfy, and which columns it offers under which names.
#include <algorithm>
#include "common/types/supertype.h"
#include "engine/binder/from_binder.h"
#include "engine/binder/join_steps.h"
#include "engine/context/context.h"
#include "engine/plan/projection.h"
#include "sql/formatter.h"

namespace stoa {
namespace {
using Column = SourceColumns::Column;
using Kind = JoinStep::Kind;

class JoinBinder final : public BoundJoin {
 public:
  JoinBinder(const ast::Join& join, SourceColumns& left, const FromScope& scope, bool only_join)
      : scope_(scope), right_(join.source, scope), step_(joinStepOf(join, *scope.around.context.settings())) {
    SourceColumns::List all = listBothSides(left, only_join);
    if (join.on) bindOn(*join.on, all);
    const std::vector<Pair> pairs = join.natural ? sharedColumns(all) : usingColumns(join, all);
    for (const Pair& pair : pairs) bindUsing(all.columns[pair.left], all.columns[pair.right], &pair == &pairs.back());
    for (size_t position = 0; position < all.columns.size(); ++position) pad(all.columns[position], sideOf(position));
    merge(pairs, all.columns);
    columns_.emplace(std::move(all));
  }

  SourceColumns& columns() override { return *columns_; }

  void finish(PlanNode& left) override {
    PlanNode right = right_.finish();
    addItems(left, std::move(pinned_[0]));
    addItems(right, std::move(pinned_[1]));
    addJoinSteps(left, std::move(right), std::move(step_), std::move(conditions_), scope_.plan, scope_.functions);
  }

 private:
  /// The positions of two columns that USING joins.
  struct Pair {
    size_t left;
    size_t right;
  };

  size_t sideOf(size_t position) const { return position < left_count_ ? 0 : 1; }

  SourceColumns::List listBothSides(SourceColumns& left, bool only_join) {
    SourceColumns::List all = left.list();
    SourceColumns::List right = right_.columns().list();
    left_count_ = all.columns.size();
    all.tables[0].preferred = only_join;
    for (Column& column : right.columns) {
      column.naming.table = all.tables.size();
      column.naming.bare = !only_join || !left.find(column.column.name);
      all.columns.push_back(std::move(column));
    }
    all.tables.push_back(std::move(right.tables[0]));
    return all;
  }

  /// Has the side compute the expression before the join, which takes and pads only columns.
  ExpressionPtr pin(const ExpressionPtr& expression, size_t side, const std::string& name = {}) {
    if (expression->isColumn()) return expression;
    const ColumnId id = scope_.plan.addColumn(name, expression->type);
    std::vector<ProjectStep::Item>& items = pinned_[side];
    const auto definition = [&](const ExpressionPtr& part) -> ExpressionPtr {
      const auto item = std::ranges::find(items, part->column, &ProjectStep::Item::id);
      return part->isColumn() && item != items.end() ? item->expression : nullptr;
    };
    items.push_back({id, rewrite(expression, definition)});
    return columnOf(scope_.plan, id);
  }

  void addItems(PlanNode& node, std::vector<ProjectStep::Item> items) const {
    if (items.empty()) return;
    ProjectStep project = Projection::passing(node, scope_.plan).finish();
    std::ranges::move(items, std::back_inserter(project.items));
    addStep(node, std::move(project));
  }

  void bindOn(const ast::Expr& on, SourceColumns::List& all) {
    SourceColumns::List visible = all;
    std::vector<ExpressionPtr> read(all.columns.size());
    for (size_t position = 0; position < all.columns.size(); ++position) {
      visible.columns[position].bind = [&, position] {
        return read[position] = pin(all.columns[position].bind(), sideOf(position));
      };
    }
    SourceColumns source(std::move(visible));
    const ExpressionPtr condition = scope_.make_binder(source).bindWithoutAggregates(on, "JOIN ON");
    checkJoinCondition(*condition);
    conditions_ = splitConjuncts(condition);
    if (step_.kind == Kind::Inner) preferLeftOfEqualColumns(all.columns, read);
  }

  /// After `ON a.x = b.x` it does not matter which of the two a bare `x` means.
  void preferLeftOfEqualColumns(std::vector<Column>& columns, std::span<const ExpressionPtr> read) const {
    const auto position_of = [&](ExpressionPtr operand) -> size_t {
      while (operand->isCall("CAST")) operand = operand->arguments[0];
      return std::ranges::find(read, operand) - read.begin();
    };
    for (const ExpressionPtr& condition : conditions_) {
      if (!condition->isCall("equals")) continue;
      const auto [left, right] =
          std::minmax({position_of(condition->arguments[0]), position_of(condition->arguments[1])});
      const bool are_columns = right < columns.size() && sideOf(left) != sideOf(right);
      if (are_columns && columns[left].column.name == columns[right].column.name) columns[right].naming.bare = false;
    }
  }

  std::optional<size_t> findOnSide(const SourceColumns::List& all, size_t side, std::string_view name) const {
    for (size_t position = 0; position < all.columns.size(); ++position) {
      const Column& column = all.columns[position];
      if (sideOf(position) == side && column.column.name == name && (side == 1 || column.naming.bare)) return position;
    }
    return std::nullopt;
  }

  std::vector<Pair> sharedColumns(const SourceColumns::List& all) const {
    std::vector<Pair> pairs;
    for (size_t left = 0; left < left_count_; ++left) {
      const Column& column = all.columns[left];
      const std::optional<size_t> right = findOnSide(all, 1, column.column.name);
      const bool is_first = column.naming.in_star && findOnSide(all, 0, column.column.name) == left;
      if (right && is_first && all.columns[*right].naming.in_star) pairs.push_back({left, *right});
    }
    return pairs;
  }

  /// `USING (a AS b)` joins the left's `a` to the right's `b`.
  std::vector<Pair> usingColumns(const ast::Join& join, const SourceColumns::List& all) const {
    const auto find = [&](size_t side, const std::string& name) {
      if (const std::optional<size_t> position = findOnSide(all, side, name)) return *position;
      throw Error(ErrorCode::UNKNOWN_IDENTIFIER, "USING names {}, which is no column of the join's {} side", name,
                  side == 0 ? "left" : "right");
    };
    std::vector<Pair> pairs;
    for (const ast::ExprPtr& name : join.columns) {
      if (!name->isBareName()) {
        throw Error(ErrorCode::UNSUPPORTED_METHOD, "USING takes names of columns, not {}", formatExpression(*name));
      }
      const Pair pair{find(0, name->name), find(1, name->alias.empty() ? name->name : name->alias)};
      if (std::ranges::count(pairs, pair.left, &Pair::left) > 0) {
        throw Error(ErrorCode::BAD_ARGUMENTS, "USING names {} twice", name->name);
      }
      pairs.push_back(pair);
    }
    return pairs;
  }

  /// Both columns take their supertype, wherever they are used.
  void bindUsing(Column& left, Column& right, bool is_last) {
    const DataType types[] = {left.column.type, right.column.type};
    const std::optional<DataType> shared = findSupertype(types);
    std::vector<ExpressionPtr> operands;
    for (Column* column : {&left, &right}) {
      column->column.type = shared.value_or(column->column.type);
      const ExpressionPtr converted = makeCast(column->bind(), column->column.type, scope_.functions);
      operands.push_back(pin(converted, operands.size(), column->column.name));
      column->bind = [pinned = operands.back()] { return pinned; };
    }
    const bool is_nearest = is_last && step_.matches == JoinStep::Matches::Asof;
    const ExpressionPtr condition = makeCall(is_nearest ? "greaterOrEquals" : "equals", operands, scope_.functions);
    std::ranges::copy(splitConjuncts(condition), std::back_inserter(conditions_));
  }

  /// A side whose rows may be missing gives defaults then, even for its constants.
  void pad(Column& column, size_t side) {
    if (step_.kind != Kind::Full && step_.kind != (side == 0 ? Kind::Right : Kind::Left)) return;
    DataType& type = column.column.type;
    if (uses_nulls_ && !type.isNested()) type = type.withNullable();
    column.bind = [this, side, padded = column.column, bind = std::move(column.bind)] {
      return pin(makeCast(bind(), padded.type, scope_.functions), side, padded.name);
    };
  }

  /// The column that a name in USING stands for: that of the side which has a row.
  Column mergedColumn(const Column& left, const Column& right) {
    Column merged = step_.kind == Kind::Right ? right : left;
    merged.column.name = left.column.name;
    merged.naming = {.table = std::nullopt};
    if (step_.kind != Kind::Full) return merged;
    const ExpressionPtr has_left = pin(makeLiteral(Value(1U)), 0);
    const ExpressionPtr either = makeCall("if", {has_left, left.bind(), right.bind()}, scope_.functions);
    merged.bind = [value = makeCast(either, merged.column.type, scope_.functions)] { return value; };
    return merged;
  }

  void merge(std::span<const Pair> pairs, std::vector<Column>& columns) {
    std::vector<Column> merged;
    for (const Pair& pair : pairs) {
      merged.push_back(mergedColumn(columns[pair.left], columns[pair.right]));
      for (Column& column : columns) {
        if (column.column.name == merged.back().column.name) column.naming.bare = column.naming.in_star = false;
      }
    }
    columns.insert(columns.begin(), merged.begin(), merged.end());
  }

  const FromScope& scope_;
  const bool uses_nulls_ = scope_.around.context.settings()->join_use_nulls;
  SourceBinder right_;
  JoinStep step_;
  size_t left_count_ = 0;
  Conditions conditions_;
  std::vector<ProjectStep::Item> pinned_[2];
  std::optional<SourceColumns> columns_;
};
}  // namespace

std::unique_ptr<BoundJoin> bindJoin(const ast::Join& join, SourceColumns& left, const FromScope& scope,
                                    bool only_join) {
  return std::make_unique<JoinBinder>(join, left, scope, only_join);
}
}  // namespace stoa
