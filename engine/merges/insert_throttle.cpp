// The wait happens before the commit, on its I/O thread, for which another stands in.
#include "engine/merges/insert_throttle.h"

#include <thread>
#include "common/scheduler/worker_pool.h"
#include "metrics/profile_events.h"
#include "storage/merges/merge_selector.h"

namespace stoa {
namespace {
constexpr UInt64 kMaxDelayMs = 1000;
constexpr UInt64 kStepMs = 10;

size_t smallPartsIn(const PartsSnapshot& snapshot, const Value::List& partition) {
  const PartRange range = rangeOfPartition(snapshot, partition);
  const PartTotals before = snapshot.totalsBefore(range.begin);
  const PartTotals through = snapshot.totalsBefore(range.end);
  return isSettled({range.size(), through.rows - before.rows, through.bytes - before.bytes}) ? 0 : range.size();
}
}  // namespace

void throttleInsert(const MergeTreeTable& table, std::span<const PartEntry> parts) {
  const UInt64 refuse_at = table.settings().parts_to_throw_insert;
  const UInt64 delay_at = std::min(table.settings().parts_to_delay_insert, refuse_at);
  const PartsSnapshot snapshot = table.parts();
  if (snapshot.size() < delay_at) return;
  size_t most = 0;
  for (const PartEntry& part : parts) most = std::max(most, smallPartsIn(snapshot, part.partition));
  if (most < delay_at) return;
  if (most >= refuse_at) {
    countEvent(ProfileEvent::RejectedInserts);
    throw Error(ErrorCode::TOO_MANY_PARTS,
                "Table {} has {} parts in one partition (limit {}): merges are behind inserts. Insert in larger "
                "batches, or raise parts_to_throw_insert",
                table.fullName(), most, refuse_at);
  }
  const UInt64 delay_ms = std::max(kStepMs, kMaxDelayMs * (most - delay_at + 1) / (refuse_at - delay_at));
  countEvent(ProfileEvent::DelayedInserts);
  countEvent(ProfileEvent::DelayedInsertsMilliseconds, delay_ms);
  const WorkerPool::StandIn stand_in;
  for (UInt64 waited_ms = 0; waited_ms < delay_ms; waited_ms += kStepMs) {
    std::this_thread::sleep_for(std::chrono::milliseconds(kStepMs));
    checkCancelled();
  }
}
}  // namespace stoa
