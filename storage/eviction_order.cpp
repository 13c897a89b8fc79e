#include "storage/eviction_order.h"
#include <algorithm>
#include <utility>
#include "common/memory/memory_budget.h"

namespace stoa {
namespace {
/// An entry gives way even to a scan that is larger than the pool, once it has lain idle for this many of its rounds.
constexpr UInt64 kMaxIdleRounds = 16;
constexpr size_t kMinRemembered = 8192;

UInt64 rankOf(const PoolSlot& slot) { return slot.use_before == 0 ? 0 : slot.last_use.load(); }
bool isPinned(const PoolSlot& slot) { return slot.entry.value.use_count() > 1; }

/// Allocates nothing, so it cannot fail.
void move(PoolSlot& slot, PoolSlot::Queue& from, PoolSlot::Queue& to, UInt64 rank) {
  auto node = from.extract(slot.place);
  node.key() = rank;
  slot.place = to.insert(std::move(node));
}
}  // namespace

PoolUser PoolUser::current() {
  PoolUser user;
  user.budget_ = MemoryBudget::current();
  return user;
}

bool PoolUser::isCurrent() const {
  const std::shared_ptr<MemoryBudget>& current = MemoryBudget::current();
  return current && !budget_.owner_before(current) && !current.owner_before(budget_);
}

void EvictionOrder::add(PoolSlot& slot) {
  for (auto& generation : evicted_) {
    const auto node = generation.extract(slot.key);
    if (node && !node.mapped().user.isCurrent()) slot.use_before = node.mapped().time;
  }
  slot.place = probation_.emplace(slot.last_use, &slot);
  bytes_ += slot.entry.bytes;
}

void EvictionOrder::remove(PoolSlot& slot) {
  (slot.is_protected ? protected_ : probation_).erase(slot.place);
  bytes_ -= slot.entry.bytes;
  if (slot.is_protected) protected_bytes_ -= slot.entry.bytes;
}

PoolSlot* EvictionOrder::takeVictim(UInt64 now) {
  PoolSlot* victim = chooseVictim(now);
  if (victim) remove(*victim);
  return victim;
}

PoolSlot* EvictionOrder::chooseVictim(UInt64 now) {
  // With no gap between the two shares, the uneven sizes of a long scan's pages would wear the protected ones away.
  const size_t open_share = bytes_ / 20 * 17;
  const size_t largest_share = bytes_ / 20 * 19;
  PoolSlot* candidate = firstUnpinned(probation_, now);
  while (candidate && protected_bytes_ + candidate->entry.bytes <= open_share) {
    protect(*candidate);
    candidate = firstUnpinned(probation_, now);
  }
  PoolSlot* rival = firstUnpinned(protected_, now);
  if (!candidate || !rival) return candidate ? candidate : rival;
  if (protected_bytes_ > largest_share) return rival;
  if (!replaces(*candidate, *rival, now)) return candidate;
  protect(*candidate);
  return rival;
}

PoolSlot* EvictionOrder::firstUnpinned(PoolSlot::Queue& queue, UInt64 now) {
  for (size_t turns = 2 * queue.size(); turns > 0; --turns) {
    const auto [rank, slot] = *queue.begin();
    if (slot->is_protected && rank < rankOf(*slot)) {
      move(*slot, queue, queue, rankOf(*slot));
    } else if (isPinned(*slot)) {
      move(*slot, queue, queue, std::max(now, queue.rbegin()->first));
    } else {
      return slot;
    }
  }
  return nullptr;
}

bool EvictionOrder::replaces(const PoolSlot& candidate, const PoolSlot& rival, UInt64 now) const {
  if (candidate.use_before <= rankOf(rival)) return false;
  const UInt64 gap = candidate.last_use - candidate.use_before;
  return gap <= bytes_ || rival.last_use + kMaxIdleRounds * gap < now;
}

void EvictionOrder::protect(PoolSlot& slot) {
  move(slot, probation_, protected_, rankOf(slot));
  slot.is_protected = true;
  protected_bytes_ += slot.entry.bytes;
}

void EvictionOrder::rememberEvicted(const PoolSlot& slot) {
  if (evicted_[0].size() >= std::max(kMinRemembered, probation_.size() + protected_.size())) {
    evicted_[1] = std::exchange(evicted_[0], {});
  }
  evicted_[0][slot.key] = {slot.last_use, slot.last_user};
}
}  // namespace stoa
