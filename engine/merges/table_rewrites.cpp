// New parts are written first, and then take the place of the old ones together.
#include "engine/merges/table_rewrites.h"

#include <algorithm>
#include "common/scheduler/task_group.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/table_ttl.h"
#include "metrics/profile_events.h"
#include "storage/store/commit.h"

namespace stoa {
namespace {
/// The parts that a mutation replaces, one for one or by nothing.
class Mutation {
 public:
  /// Without a `condition` every part is rewritten that `among` accepts, if that is given.
  Mutation(const MergeTreePtr& table, BufferPool& pool, ExpressionPtr condition, RowChanges changes,
           PartTest among = {})
      : table_(table),
        rewriter_(table, pool),
        condition_(std::move(condition)),
        changes_(std::move(changes)),
        among_(std::move(among)) {}

  /// Rewrites the table's present parts, except those that an earlier call has dealt with.
  void catchUp() {
    removed.clear();
    added.clear();
    table_->parts().forEach([&](const PartPtr& part) {
      checkCancelled();
      if (!successors_.contains(part->id)) {
        if ((among_ && !among_(*part)) || (condition_ && !rewriter_.matchesAny(part, condition_))) return;
        rewriter_.rewrite({&part, 1}, changes_, successors_[part->id]);
        countEvent(ProfileEvent::MutatedRows, part->rows);
      }
      removed.push_back(part);
      for (const PartEntry& successor : successors_[part->id]) added.push_back(successor);
    });
    checkCancelled();
  }

  std::vector<PartPtr> removed;
  std::vector<PartEntry> added;

 private:
  MergeTreePtr table_;
  PartRewriter rewriter_;
  ExpressionPtr condition_;
  RowChanges changes_;
  PartTest among_;
  std::map<UInt64, std::vector<PartEntry>> successors_;
};

/// Merges that are committed together.
class Merges {
 public:
  Merges(const MergeTreePtr& table, BufferPool& pool, RowChanges changes)
      : table_(table), rewriter_(table, pool), changes_(std::move(changes)) {
    changes_.removed = bindExpired(table->definition());
  }

  /// One part alone is rewritten only if rows of it have expired.
  void addUnlessIdle(std::span<const PartPtr> sources) {
    if (sources.size() > 1 || (changes_.removed && rewriter_.matchesAny(sources[0], changes_.removed))) add(sources, 1);
  }

  void add(std::span<const PartPtr> sources, size_t shares) {
    for (size_t share = 0; share < shares; ++share) rewriter_.rewrite(sources, changes_, added_, {share, shares});
    removed_.insert(removed_.end(), sources.begin(), sources.end());
    countEvent(ProfileEvent::Merge);
    for (const PartPtr& part : sources) countEvent(ProfileEvent::MergedRows, part->rows);
  }

  void commit() {
    checkCancelled();
    if (!removed_.empty()) table_->replaceParts(std::move(removed_), std::move(added_));
  }

 private:
  MergeTreePtr table_;
  PartRewriter rewriter_;
  RowChanges changes_;
  std::vector<PartPtr> removed_;
  std::vector<PartEntry> added_;
};

/// Makes inserts for the present definition fail, unless the change that called for it does.
class InsertFence {
 public:
  explicit InsertFence(const MergeTreeTable& table)
      : oldest_(table.stored()->oldest_writable_schema), before_(oldest_.exchange(table.layout().schema_version + 1)) {}
  ~InsertFence() {
    if (std::uncaught_exceptions() > 0) oldest_ = before_;
  }
  InsertFence(const InsertFence&) = delete;
  InsertFence& operator=(const InsertFence&) = delete;

 private:
  std::atomic<UInt32>& oldest_;
  UInt32 before_;
};
}  // namespace

MergeLimits mergeLimits() {
  constexpr MergeLimits kMost{.rows = UInt64{16} << 20, .bytes = UInt64{512} << 20};
  // Generous: a row's keys and its place in the sort take tens of bytes, and a column grows when it is unpacked.
  constexpr size_t kMemoryPerRow = 512;
  constexpr size_t kMemoryPerStoredByte = 16;
  const size_t memory = MemoryBudget::current() ? MemoryBudget::current()->effectiveLimit() : SIZE_MAX;
  return {std::min(kMost.rows, memory / kMemoryPerRow), std::min(kMost.bytes, memory / kMemoryPerStoredByte)};
}

void mergeParts(const MergeTreePtr& table, BufferPool& pool, std::span<const PartPtr> parts,
                std::span<const PartRange> groups) {
  Merges merges(table, pool, {.fold = RowFolding::Occasion::Merge});
  for (const PartRange& group : groups) merges.addUnlessIdle(parts.subspan(group.begin, group.size()));
  merges.commit();
}

void mergeWholePartitions(const MergeTreePtr& table, BufferPool& pool, std::span<const PartPtr> parts,
                          const RowChanges& changes) {
  Merges merges(table, pool, changes);
  for (const PartRange& range : groupForMerging(parts, {UINT64_MAX, UINT64_MAX})) {
    const std::span<const PartPtr> partition = parts.subspan(range.begin, range.size());
    merges.add(partition, groupForMerging(partition, mergeLimits()).size());
  }
  merges.commit();
}

void mutateParts(const MergeTreePtr& table, BufferPool& pool, const ExpressionPtr& condition, const RowChanges& changes,
                 const PartTest& among) {
  Mutation mutation(table, pool, condition, changes, among);
  mutation.catchUp();
  if (!mutation.removed.empty()) table->replaceParts(std::move(mutation.removed), std::move(mutation.added));
}

void removeExpiredRows(const MergeTreePtr& table, BufferPool& pool) {
  if (const ExpressionPtr expired = bindExpired(table->definition()))
    mutateParts(table, pool, expired, {.removed = expired});
}

void redefineTable(Catalog& catalog, const MergeTreePtr& table, BufferPool& pool, const TableDefinition& definition,
                   RowChanges changes) {
  requireUnaltered(catalog.findTable(table->database(), table->name()).get(), *table);
  const bool all_parts = !changes.columns.empty();
  changes.for_next_schema = true;
  Mutation mutation(table, pool, changes.removed, changes);
  if (all_parts || changes.removed) mutation.catchUp();

  // No part of the old form may be left. Inserts go on during the bulk of the work, and fail only for the remainder.
  std::optional<InsertFence> fence;
  if (all_parts) {
    mutation.catchUp();
    fence.emplace(*table);
  }
  while (true) {
    if (all_parts) mutation.catchUp();
    try {
      return catalog.alterTable(table->database(), table->name(), [&](const TablePtr& present) {
        requireUnaltered(present.get(), *table);
        return Alteration{definition, mutation.removed, mutation.added, all_parts};
      });
    } catch (const Error& error) {
      if (!all_parts || error.code() != ErrorCode::NO_SUCH_DATA_PART) throw;
    }
  }
}

void requireUnaltered(const Table* present, const Table& bound) {
  if (present == &bound) return;
  throw Error(ErrorCode::ABORTED,
              "Table {} was altered, renamed or dropped meanwhile, so nothing was changed. Try again",
              bound.fullName());
}
}  // namespace stoa
