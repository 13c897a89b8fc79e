// What the aggregation operator needs from an aggregate function.
#pragma once
#include <memory>
#include <string>
#include "common/memory/arena.h"
#include "common/types/data_type.h"
#include "common/vectors/vector.h"

namespace stoa {
/// One function's states in a table of groups.
struct States {
  char* first;
  size_t stride;

  template <class State>
  State& at(size_t group) const {
    return *reinterpret_cast<State*>(first + group * stride);
  }
};

/// A state is a fixed-size head, aligned to 8 bytes, that starts as all zeros, may be moved with memcpy and is never
/// destroyed. Whatever else it needs comes from an arena that outlives it. The function itself is immutable.
///
/// Arguments come in any encoding and may hold NULLs.
class AggregateFunction {
 public:
  virtual ~AggregateFunction() = default;
  /// A multiple of 8.
  virtual size_t stateBytes() const = 0;
  /// Adds row i to the state of groups[i].
  virtual void update(States states, Rows groups, std::span<const Vector> arguments, Arena& arena) const = 0;
  /// Adds all the rows to one state.
  virtual void updateOne(char* state, size_t rows, std::span<const Vector> arguments, Arena& arena) const = 0;
  /// Adds the state sources[source_groups[i]], which stays as it is, to targets[target_groups[i]], in order.
  virtual void merge(States targets, Rows target_groups, States sources, Rows source_groups, Arena& arena) const = 0;
  /// The results of these groups, in memory of their own. May be called more than once for a group.
  virtual Vector finish(States states, Rows groups) const = 0;
  /// Whether a state grows with its rows, so that merging it costs as much as adding them again.
  virtual bool keepsRows() const { return false; }
};

struct BoundAggregate {
  /// Canonical and without the combinators below: uniqExact(x) is "count" with `distinct`.
  std::string name;
  std::shared_ptr<const AggregateFunction> function;
  DataType result;
  bool distinct = false;         ///< The operator passes each distinct tuple of arguments once per group.
  bool filtered = false;         ///< -If: the last argument is a condition, which the operator applies and removes.
  bool order_sensitive = false;  ///< Over sorted input it must see the rows in order.
};

/// Whether `name`, in any accepted spelling and with any combinators, is an aggregate function.
bool isAggregateFunction(std::string_view name);
/// `parameters` are those of `quantileExact(0.5)(x)`. Throws if the name, parameters or types do not fit.
BoundAggregate bindAggregate(std::string_view name, std::span<const Value> parameters,
                             std::span<const DataType> arguments, bool distinct = false);
/// For suggestions.
std::vector<std::string> aggregateFunctionNames();
}  // namespace stoa
