#include "engine/scan/condition_cache.h"
#include <algorithm>
#include "common/hash.h"
#include "common/io/binary.h"
#include "common/io/checksum.h"
#include "metrics/profile_events.h"

namespace stoa {
namespace {
/// About what an entry takes beyond its bits.
constexpr size_t kEntryBytes = 192;

/// Columns go by their stable ids. Parameters, now() and the query's time zone have become constants by this point.
void describe(const Expression& expression, const ScanRequest& request, const MergeTreeLayout& layout,
              BinaryWriter& out) {
  out.writeFixed(expression.kind);
  out.writeString(expression.type.name());
  if (expression.isConstant()) return out.writeValue(expression.value);
  if (expression.isColumn()) {
    const auto column = std::find_if(request.columns.begin(), request.columns.end(),
                                     [&](const ScanColumn& other) { return other.id == expression.column; });
    out.writeVarint(layout.column_ids[column->index]);
    return out.writeFixed(column->content);
  }
  out.writeString(expression.name);
  out.writeVarint(expression.arguments.size());
  for (const ExpressionPtr& argument : expression.arguments) describe(*argument, request, layout, out);
}
}  // namespace

size_t ConditionCache::KeyHash::operator()(const Key& key) const { return hashWord(key.part, key.condition[0]); }

std::optional<ConditionCache::Condition> ConditionCache::conditionOf(const ScanRequest& request,
                                                                     const MergeTreeView& view) {
  if (request.filters.empty()) return std::nullopt;
  BinaryWriter text;
  text.writeFixed(view.cache_scope);
  for (const ExpressionPtr& filter : request.filters) {
    if (!filter->deterministic) return std::nullopt;
    describe(*filter, request, *view.layout, text);
  }
  return Condition{checksum(text.view(), 1), checksum(text.view(), 2)};
}

std::shared_ptr<ConditionCache::Granules> ConditionCache::find(UInt64 part, size_t granules,
                                                               const Condition& condition) {
  const Key key{part, condition};
  Shard& shard = shards_[(KeyHash()(key) >> 32) % shards_.size()];
  {
    const SharedLockGuard lock(shard.mutex);
    if (const auto found = shard.entries.find(key); found != shard.entries.end()) {
      countEvent(ProfileEvent::QueryConditionCacheHits);
      return found->second;
    }
  }
  countEvent(ProfileEvent::QueryConditionCacheMisses);
  auto entry = std::make_shared<Granules>(granules);
  const LockGuard lock(shard.mutex);
  if (const auto [other, added] = shard.entries.try_emplace(key, entry); !added) return other->second;
  shard.ages.push_back(key);
  shard.bytes += kEntryBytes + entry->bytes();
  for (; shard.bytes > capacity_bytes_ / shards_.size(); shard.ages.pop_front()) {
    shard.bytes -= kEntryBytes + shard.entries.extract(shard.ages.front()).mapped()->bytes();
  }
  return entry;
}

void ConditionCache::clear() {
  for (Shard& shard : shards_) {
    const LockGuard lock(shard.mutex);
    shard.entries.clear();
    shard.ages.clear();
    shard.bytes = 0;
  }
}
}  // namespace stoa
