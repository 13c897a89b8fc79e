// Binds an ARRAY JOIN clause: the arrays that it unfolds side by side, and the names of their elements.
#include <algorithm>
#include "engine/binder/from_binder.h"
#include "engine/context/context.h"
#include "engine/operators/array_join.h"
#include "engine/plan/projection.h"
#include "sql/formatter.h"

namespace stoa {
namespace {
using Column = SourceColumns::Column;

DataType elementType(const DataType& type, const ast::Expr& written) {
  if (type.id() == TypeId::Array) return type.children()[0];
  if (type.id() != TypeId::Map) {
    throw Error(ErrorCode::TYPE_MISMATCH, "ARRAY JOIN takes arrays and maps, but {} has type {}",
                formatExpression(written), type.name());
  }
  const std::span<const DataType> fields = type.children()[0].children();
  return DataType::tuple({fields.begin(), fields.end()}, {"keys", "values"});
}

std::string dottedName(const ast::Expr& identifier) {
  std::string name;
  for (const std::string& qualifier : identifier.qualifiers) name += qualifier + '.';
  return name + identifier.name;
}

class ArrayJoinBinder final : public BoundJoin {
 public:
  ArrayJoinBinder(const ast::Join& join, SourceColumns& left, const FromScope& scope)
      : left_(left), plan_(scope.plan), all_(left.list()) {
    options_.keeps_empty = join.kind == ast::Join::Kind::LeftArray;
    options_.pads = scope.around.context.settings()->enable_unaligned_array_join;
    ExpressionBinder binder = scope.make_binder(left);
    for (const ast::ExprPtr& item : join.columns) {
      if (!bindNested(*item)) bindArray(*item, binder);
    }
    columns_.emplace(std::move(all_));
  }

  SourceColumns& columns() override { return *columns_; }

  void finish(PlanNode& left) override {
    Projection projection = Projection::passing(left, plan_);
    for (size_t i = 0; i < arrays_.size(); ++i) options_.arrays[i].array = projection.share(arrays_[i]);
    addStep(left, projection.finish());
    addStep(left, arrayJoinStep(options_));
  }

 private:
  void bindArray(const ast::Expr& item, ExpressionBinder& binder) {
    ast::Expr unnamed = item;
    unnamed.alias.clear();
    const ExpressionPtr array = binder.bindWithoutAggregates(unnamed, "ARRAY JOIN");
    const bool is_name = item.kind == ast::Expr::Kind::Identifier;
    const Column element = unfold(array, item, is_name && item.alias.empty() ? dottedName(item) : item.alias);
    const std::optional<size_t> position = is_name && item.alias.empty() ? findColumn(item) : std::nullopt;
    if (position) return replace(*position, element);
    if (!element.column.name.empty()) add(element);
  }

  /// `n` stands for all the columns `n.a`, `n.b` and so on, unless a column has that very name.
  bool bindNested(const ast::Expr& item) {
    if (!item.isBareName() || left_.find(item.name)) return false;
    const size_t count_before = arrays_.size();
    for (size_t position = 0; position < left_.schema().size(); ++position) {
      const std::string& name = left_.schema()[position].name;
      if (!name.starts_with(item.name + '.') || left_.find(name) != position) continue;
      const Column element = unfold(left_.column(position), item, item.alias + name.substr(item.name.size()));
      item.alias.empty() ? replace(position, element) : add(element);
    }
    return arrays_.size() > count_before;
  }

  std::optional<size_t> findColumn(const ast::Expr& identifier) const {
    const std::optional<size_t> position = left_.find(identifier.qualifiers, identifier.name);
    return position ? position : left_.find(dottedName(identifier));
  }

  Column unfold(const ExpressionPtr& array, const ast::Expr& written, const std::string& name) {
    const DataType type = elementType(array->type, written);
    ExpressionPtr element = columnOf(plan_, plan_.addColumn(name, type));
    arrays_.push_back(array);
    options_.arrays.push_back({.element = element->column});
    return {{name, type}, {.table = std::nullopt, .in_star = false}, [element] { return element; }};
  }

  /// An array without an alias gives way to its elements.
  void replace(size_t position, const Column& element) {
    all_.columns[position].column.type = element.column.type;
    all_.columns[position].bind = element.bind;
  }

  void add(const Column& element) {
    for (size_t position = 0; position < all_.columns.size(); ++position) {
      if (all_.columns[position].column.name != element.column.name) continue;
      if (position >= left_.schema().size()) {
        throw Error(ErrorCode::BAD_ARGUMENTS, "ARRAY JOIN gives the name {} to two arrays", element.column.name);
      }
      all_.columns[position].naming.bare = false;
    }
    all_.columns.push_back(element);
  }

  SourceColumns& left_;
  Plan& plan_;
  SourceColumns::List all_;
  std::vector<ExpressionPtr> arrays_;
  ArrayJoinOptions options_;
  std::optional<SourceColumns> columns_;
};
}  // namespace

std::unique_ptr<BoundJoin> bindArrayJoin(const ast::Join& join, SourceColumns& left, const FromScope& scope) {
  return std::make_unique<ArrayJoinBinder>(join, left, scope);
}
}  // namespace stoa
