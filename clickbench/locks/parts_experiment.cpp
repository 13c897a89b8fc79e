// Four ways for a planner to find one namespace's parts, while inserts keep adding more.
#include <algorithm>
#include "clickbench/locks/experiment.h"
#include "common/error.h"
#include "storage/snapshot/active_parts.h"

namespace stoa {
namespace {
constexpr size_t kPlanners = 16;
constexpr size_t kDaysPerNamespace = 10;
constexpr std::chrono::milliseconds kInsertPause{20};

using PartList = std::vector<PartPtr>;

PartPtr makePart(size_t id) {
  const Value::List partition{Value(id / kDaysPerNamespace), Value(id % kDaysPerNamespace)};
  return std::make_shared<PartEntry>(PartEntry{.id = id, .rows = 1, .partition = partition});
}

/// A plain list that each planner copies whole under a lock, and then filters.
template <class Lock, class ReadGuard>
class CopiedList {
 public:
  template <class LockOption>
  CopiedList(PartList parts, LockOption option) : mutex_(option), parts_(std::move(parts)) {}

  PartList select(const Value& name) const {
    PartList parts = copy();
    std::erase_if(parts, [&](const PartPtr& part) { return part->partition.front() != name; });
    return parts;
  }
  void add(PartPtr part) {
    const LockGuard lock(mutex_);
    parts_.push_back(std::move(part));
  }

 private:
  PartList copy() const {
    const ReadGuard lock(mutex_);
    return parts_;
  }

  mutable Lock mutex_;
  PartList parts_ STOA_GUARDED_BY(mutex_);
};

/// Stoa's ActiveParts, with either way of looking through a snapshot.
class Snapshots {
 public:
  using Finder = PartList (*)(const PartsSnapshot&, const Value& name);
  Snapshots(PartList parts, Finder find) : find_(find) { active_.change({}, std::move(parts)); }

  PartList select(const Value& name) const { return find_(active_.snapshot(), name); }
  void add(PartPtr part) { active_.change({}, {std::move(part)}); }

 private:
  ActiveParts active_;
  Finder find_;
};

PartList findByScan(const PartsSnapshot& snapshot, const Value& name) {
  PartList found;
  snapshot.forEach([&](const PartPtr& part) {
    if (part->partition.front() == name) found.push_back(part);
  });
  return found;
}

PartList findBySearch(const PartsSnapshot& snapshot, const Value& name) {
  const size_t begin = snapshot.partitionPoint([&](const PartEntry& part) { return part.partition.front() < name; });
  const size_t end = snapshot.partitionPoint([&](const PartEntry& part) { return part.partition.front() <= name; });
  PartList found;
  for (size_t position = begin; position < end; ++position) found.push_back(snapshot.at(position));
  return found;
}

template <class Parts>
void measurePlanners(std::string_view variant, size_t part_count, Parts parts) {
  const auto plan = [&](size_t turn) {
    constexpr size_t kStride = 7919;  // A prime, so that the planners jump about among all the namespaces.
    STOA_CHECK(parts.select(Value(turn * kStride % (part_count / kDaysPerNamespace))).size() == kDaysPerNamespace);
  };
  size_t next_id = part_count;
  report("parts", variant, part_count,
         measure({kPlanners, plan, [&] { parts.add(makePart(next_id++)); }, kInsertPause}));
}
}  // namespace

void runPartsExperiment() {
  using Exclusive = CopiedList<CountedMutex, LockGuard<CountedMutex>>;
  using Shared = CopiedList<SharedMutex, SharedLockGuard>;
  PartList parts;
  for (const size_t count : {1000, 4000, 16'000, 40'000, 160'000}) {
    while (parts.size() < count) parts.push_back(makePart(parts.size()));
    measurePlanners("exclusive lock, copy", count, Exclusive(parts, ProfileEvent::PartsLockWaitMicroseconds));
    measurePlanners("shared lock, copy", count, Shared(parts, LockKind::Parts));
    measurePlanners("shared snapshot, scan", count, Snapshots(parts, findByScan));
    measurePlanners("shared snapshot, binary search", count, Snapshots(parts, findBySearch));
  }
}
}  // namespace stoa
