// SummingMergeTree([columns]): of each key, the oldest row stays, with the sums of all. A merge drops it if those are
// all zero.
#include <map>
#include "engine/catalog/merge_tree_view.h"
#include "engine/catalog/table_definition.h"
#include "engine/merges/row_folding.h"
#include "sql/formatter.h"
#include "sql/parser.h"

namespace stoa {
namespace {
template <class T>
T wrappingSum(T left, T right) {
  if constexpr (std::is_floating_point_v<T>) {
    return left + right;
  } else {
    T sum;
    __builtin_add_overflow(left, right, &sum);
    return sum;
  }
}

/// A sum is NULL if all of its rows are.
template <class T>
Vector sumGroups(const Vector& values, const KeyGroups& groups, bool is_bool) {
  Buffer<T> sums(values.size(), 0);
  Buffer<UInt8> sum_nulls(values.nulls() ? values.size() : 0, 1);
  const UInt8* nulls = values.nulls();
  for (size_t group = 0; group < groups.size(); ++group) {
    const Rows rows = groups[group];
    T& sum = sums[rows[0]];
    for (const UInt32 row : rows) {
      if (nulls && nulls[row]) continue;
      sum = is_bool ? std::max(sum, values.data<T>()[row]) : wrappingSum(sum, values.data<T>()[row]);
      if (nulls) sum_nulls[rows[0]] = 0;
    }
  }
  return Vector::flat(std::move(sums)).withNulls(nulls ? Vector::flat(std::move(sum_nulls)) : Vector());
}

class Summing final : public RowFolding {
 public:
  explicit Summing(std::map<size_t, DataType> summed) : summed_(std::move(summed)) {}

  Selection survivors(const KeyGroups& groups, const ColumnGetter& column, Occasion occasion) const override {
    Selection undecided;
    const bool drops_zeros = !summed_.empty() && occasion != Occasion::Final;
    for (UInt32 group = 0; drops_zeros && group < groups.size(); ++group) undecided.append(group);
    for (auto summed = summed_.begin(); summed != summed_.end() && !undecided.empty(); ++summed) {
      const Vector sums = combine(summed->first, column(summed->first), groups);
      Selection still;
      dispatchFixedWidth(sums.type(), [&]<class T> {
        for (const UInt32 group : undecided) {
          const UInt32 row = groups[group][0];
          if (summed->second.isNullable() ? sums.isNull(row) : sums.data<T>()[row] == 0) still.append(group);
        }
      });
      undecided = std::move(still);
    }
    Selection kept;
    const UInt32* empty = undecided.begin();
    for (size_t group = 0; group < groups.size(); ++group) {
      if (empty != undecided.end() && *empty == group) {
        ++empty;
      } else {
        kept.append(groups[group][0]);
      }
    }
    return kept;
  }

  bool combines(size_t position) const override { return summed_.contains(position); }

  Vector combine(size_t position, const Vector& values, const KeyGroups& groups) const override {
    const bool is_bool = summed_.at(position).id() == TypeId::Bool;
    return dispatchFixedWidth(values.type(), [&]<class T> { return sumGroups<T>(values, groups, is_bool); });
  }

 private:
  const std::map<size_t, DataType> summed_;  ///< By position.
};
}  // namespace

std::shared_ptr<const RowFolding> bindSumming(const TableDefinition& definition, const MergeTreeLayout& layout) {
  std::map<size_t, DataType> summed;
  const auto offer = [&](size_t position) {
    const DataType& type = layout.schema[position].type;
    const std::string& name = layout.schema[position].name;
    if (type.id() == TypeId::Array && name.find('.') != std::string::npos &&
        name.substr(0, name.find('.')).ends_with("Map")) {
      throw Error(ErrorCode::NOT_IMPLEMENTED, "Summing the Nested map column {} by its keys is not implemented", name);
    }
    if ((type.isNumber() || type.isDecimal()) && !layout.keysRead(position)) summed.emplace(position, type);
  };
  const std::vector<std::string>& arguments = definition.engine_arguments;
  if (arguments.empty()) std::ranges::for_each(layout.stored_columns, offer);
  for (const ast::ExprPtr& name : ast::keyElements(arguments.empty() ? nullptr : parseExpression(arguments[0]))) {
    const size_t position = columnOfArgument(definition, formatExpression(*name));
    if (layout.keysRead(position)) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "Column {} cannot be summed: a key reads it", name->name);
    }
    offer(position);
  }
  return layout.sorting_key.empty() ? nullptr : std::make_shared<Summing>(std::move(summed));
}
}  // namespace stoa
