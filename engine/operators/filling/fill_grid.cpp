#include "engine/operators/filling/fill_grid.h"
#include <cmath>
#include <limits>
#include "common/scheduler/task_group.h"

namespace stoa {
namespace {
Value infinity(bool negative) { return Value((negative ? -1 : 1) * std::numeric_limits<Float64>::infinity()); }

bool isFinite(const Value& value) { return value.kind() != Value::Kind::Float || std::isfinite(value.as<Float64>()); }
}  // namespace

FillGrid::FillGrid(std::vector<FillKey> keys) : keys_(std::move(keys)), point_(keys_.size()), stale_at_(keys_.size()) {
  for (const FillKey& key : keys_) end_.push_back(infinity(key.order.descending));
  restart();
}

Value FillGrid::placeOf(size_t key, Value value) const {
  const SortOrder order = keys_[key].order;
  return value.isNull() || value.isNaN() ? infinity(order.descending != order.nulls_first) : std::move(value);
}

bool FillGrid::next(const Target& target) {
  while (waiting_ || advance(target) || skipStale(target)) {
    const size_t key = firstDifference(target);
    if (key == keys_.size() || point_[key].isNull()) {  // The row stands for the point.
      waiting_ = key == 0;
      return false;
    }
    bool has_end = isFinite(target[key]);
    for (size_t i = key; i < keys_.size(); ++i) has_end |= hasEnd(i);
    waiting_ = !has_end || !isBefore(key, point_[key], target[key]);
    if (waiting_) return false;
    bool within_bounds = true;
    for (size_t i = 0; i < keys_.size(); ++i) within_bounds &= point_[i].isNull() || isWithinBounds(i, point_[i]);
    if (within_bounds) return true;
    checkCancelled();
  }
  return false;
}

void FillGrid::pass(const Target& row) {
  for (size_t key = 0; key < keys_.size() && isFinite(row[key]); ++key) {
    if (!keys_[key].staleness) continue;
    const Value stale_at = keys_[key].staleness(row[key]);
    stale_at_[key] = stale_at.isNull() ? end_[key] : stale_at;
  }
}

void FillGrid::restart() {
  restartFrom(0);
  waiting_ = true;
}

bool FillGrid::advance(const Target& target) {
  const size_t first = firstDifference(target);
  if (first == keys_.size() || point_[first].isNull() || !isBefore(first, point_[first], target[first])) return false;
  for (size_t key = keys_.size(); key-- > first;) {
    const bool has_end = hasEnd(key) || (key == first && isFinite(target[key]));
    if (!has_end || point_[key].isNull()) continue;
    Value moved = keys_[key].step(point_[key]);
    if (moved.isNull() || !isBefore(key, point_[key], moved) || !isWithinBounds(key, moved)) continue;
    if (key == first && isBefore(key, target[key], moved)) return false;
    point_[key] = std::move(moved);
    restartFrom(key + 1);
    return true;
  }
  return false;
}

/// A key with STALENESS counts on from each row, not from the first.
bool FillGrid::skipStale(const Target& target) {
  const size_t key = firstDifference(target);
  if (key == keys_.size() || !keys_[key].staleness || !isFinite(target[key])) return false;
  if (!isBefore(key, point_[key], target[key])) return false;
  restartFrom(key);
  point_[key] = target[key];
  return true;
}

bool FillGrid::hasEnd(size_t key) const { return !keys_[key].to.isNull() || !stale_at_[key].isNull(); }

/// On the way, keys that have no value yet take the target's.
size_t FillGrid::firstDifference(const Target& target) {
  for (size_t key = 0; key < keys_.size(); ++key) {
    if (point_[key].isNull() && isFinite(target[key])) point_[key] = target[key];
    if (point_[key] != target[key]) return key;
  }
  return keys_.size();
}

bool FillGrid::isBefore(size_t key, const Value& left, const Value& right) const {
  return keys_[key].order.descending ? right < left : left < right;
}

bool FillGrid::isWithinBounds(size_t key, const Value& value) const {
  const auto is_below = [&](const Value& bound) { return bound.isNull() || isBefore(key, value, bound); };
  return is_below(keys_[key].to) && is_below(stale_at_[key]);
}

void FillGrid::restartFrom(size_t key) {
  for (; key < keys_.size(); ++key) {
    point_[key] = keys_[key].from;
    stale_at_[key] = {};
  }
}
}  // namespace stoa
