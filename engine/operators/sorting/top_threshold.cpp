#include "engine/operators/sorting/top_threshold.h"
#include "common/vectors/vector_ops.h"
#include "storage/part/column_bounds.h"

namespace stoa {
namespace {
/// Most strings differ in their first bytes, which saves calling memcmp.
template <class Test>
bool holds(const Test& test, std::string_view value, std::string_view limit) {
  if (value.empty() || limit.empty() || value[0] == limit[0]) return test(value, limit);
  return test(static_cast<UInt8>(value[0]), static_cast<UInt8>(limit[0]));
}

template <class Test, class T>
bool holds(const Test& test, T value, T limit) {
  return test(value, limit);
}

/// For values without NULLs. NaN fails every test, as befits a value that sorts last.
template <class T>
void compareAll(std::span<const T> values, T limit, bool descending, bool ties_pass, UInt8* __restrict passes) {
  const auto test_each = [&](const auto& test) {
    for (size_t i = 0; i < values.size(); ++i) passes[i] = holds(test, values[i], limit);
  };
  if (descending) return ties_pass ? test_each(std::greater_equal()) : test_each(std::greater());
  ties_pass ? test_each(std::less_equal()) : test_each(std::less());
}
}  // namespace

void TopThreshold::offer(const Vector& values, size_t row) {
  const Vector offered = detach(values.slice(row, 1));
  const LockGuard lock(mutex_);
  if (!value_ || compareRows(offered, 0, value_, 0, order_) < 0) value_ = offered;
  is_set_.store(true, std::memory_order_release);
}

Vector TopThreshold::current() const {
  const LockGuard lock(mutex_);
  return value_;
}

Selection TopThreshold::select(const Vector& values) const {
  const Vector limit = current();
  const bool by_entry = values.isConstant() || (values.isDictionary() && values.values().size() <= values.size());
  const Vector tested = by_entry ? values.values() : flatten(values);
  Buffer<UInt8> passes(tested.size());
  const bool has_nan_in_front =
      !isInteger(limit.type()) && isNumber(limit.type()) && (order_.nulls_first || limit.valueAt(0).isNaN());
  if (isNested(limit.type()) || tested.nulls() || limit.isNull(0) || has_nan_in_front) {
    for (size_t i = 0; i < passes.size(); ++i) passes[i] = compareRows(tested, i, limit, 0, order_) < int{ties_pass_};
  } else {
    dispatchScalar(limit.type(), [&]<class T> {
      compareAll(tested.span<T>(), limit.data<T>()[0], order_.descending, ties_pass_, passes.data());
    });
  }
  const Vector verdicts = Vector::flat(std::move(passes));
  if (!by_entry) return selectTrue(verdicts);
  return selectTrue(values.isConstant() ? Vector::constant(verdicts, values.size())
                                        : Vector::dictionary(values.codeVector(), verdicts));
}

bool TopThreshold::excludes(const ColumnBounds& bounds) const {
  const Value limit = current().valueAt(0);
  if (limit.isNull() || limit.isNaN() || (order_.nulls_first && (bounds.has_null || bounds.has_nan))) return false;
  if (bounds.min.isNull()) return true;
  // A NULL `max` stands for no bound, and compares as the greatest value.
  const std::weak_ordering best = order_.descending ? limit <=> bounds.max : bounds.min <=> limit;
  return ties_pass_ ? std::is_gt(best) : std::is_gteq(best);
}
}  // namespace stoa
