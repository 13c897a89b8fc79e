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
  /// Without a `condition` every part is rewritten.
  Mutation(const std::shared_ptr<const MergeTreeTable>& table, BufferPool& pool, ExpressionPtr condition,
           RowChanges changes)
      : table_(table), rewriter_(table, pool), condition_(std::move(condition)), changes_(std::move(changes)) {}

  /// Rewrites the table's present parts, except those that an earlier call has dealt with.
  void catchUp() {
    removed.clear();
    added.clear();
    table_->parts().forEach([&](const PartPtr& part) {
      checkCancelled();
      if (!successors_.contains(part->id)) {
        if (condition_ && !rewriter_.matchesAny(part, condition_)) return;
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
  std::shared_ptr<const MergeTreeTable> table_;
  PartRewriter rewriter_;
  ExpressionPtr condition_;
  RowChanges changes_;
  std::map<UInt64, std::vector<PartEntry>> successors_;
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

void mergeParts(const std::shared_ptr<const MergeTreeTable>& table, BufferPool& pool, std::span<const PartPtr> parts,
                std::span<const PartRange> groups) {
  const PartRewriter rewriter(table, pool);
  const RowChanges changes{.removed = bindExpired(table->definition())};
  std::vector<PartPtr> removed;
  std::vector<PartEntry> added;
  for (const PartRange& group : groups) {
    const std::span<const PartPtr> sources = parts.subspan(group.begin, group.size());
    if (sources.size() == 1 && !(changes.removed && rewriter.matchesAny(sources[0], changes.removed))) continue;
    rewriter.rewrite(sources, changes, added);
    removed.insert(removed.end(), sources.begin(), sources.end());
    countEvent(ProfileEvent::Merge);
    for (const PartPtr& part : sources) countEvent(ProfileEvent::MergedRows, part->rows);
  }
  checkCancelled();
  if (!removed.empty()) table->replaceParts(std::move(removed), std::move(added));
}

void mutateParts(const std::shared_ptr<const MergeTreeTable>& table, BufferPool& pool, const ExpressionPtr& condition,
                 const RowChanges& changes) {
  Mutation mutation(table, pool, condition, changes);
  mutation.catchUp();
  if (!mutation.removed.empty()) table->replaceParts(std::move(mutation.removed), std::move(mutation.added));
}

void removeExpiredRows(const std::shared_ptr<const MergeTreeTable>& table, BufferPool& pool) {
  if (const ExpressionPtr expired = bindExpired(table->definition())) mutateParts(table, pool, expired, {expired});
}

void redefineTable(Catalog& catalog, const std::shared_ptr<const MergeTreeTable>& table, BufferPool& pool,
                   const TableDefinition& definition, RowChanges changes) {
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
      return catalog.alterTable(table->database(), table->name(), [&](const MergeTreeTable& present) {
        requireUnaltered(&present, *table);
        return Alteration{definition, mutation.removed, mutation.added, all_parts};
      });
    } catch (const Error& error) {
      if (!all_parts || error.code() != ErrorCode::NO_SUCH_DATA_PART) throw;
    }
  }
}

void requireUnaltered(const Table* present, const Table& bound) {
  if (present == &bound) return;
  throw Error(ErrorCode::ABORTED, "Table {} was altered, renamed or dropped meanwhile, so nothing was changed",
              bound.fullName());
}
}  // namespace stoa
