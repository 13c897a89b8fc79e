// Merges and mutations of one table, each as one commit. They wait for the disk.
//
// The caller holds the table's MergeScheduler::Claim. A commit still throws NO_SUCH_DATA_PART, with nothing changed,
// if a part was dropped meanwhile.
#pragma once
#include "engine/merges/part_rewriter.h"
#include "storage/merges/merge_selector.h"

namespace stoa {
class Catalog;

using PartTest = std::function<bool(const PartEntry&)>;

/// What fits the current memory budget.
MergeLimits mergeLimits();

/// Replaces each of the `groups` of `parts` by one part, without the rows whose TTL has passed.
void mergeParts(const MergeTreePtr& table, BufferPool& pool, std::span<const PartPtr> parts,
                std::span<const PartRange> groups);

/// For changes that fold rows or remove duplicates, and so must see each partition whole. One that is too large for
/// one merge becomes several parts that share no key.
void mergeWholePartitions(const MergeTreePtr& table, BufferPool& pool, std::span<const PartPtr> parts,
                          const RowChanges& changes);

/// Rewrites every part in which `condition` is true for a row, and that `among` accepts. Either may be null.
void mutateParts(const MergeTreePtr& table, BufferPool& pool, const ExpressionPtr& condition, const RowChanges& changes,
                 const PartTest& among = {});

void removeExpiredRows(const MergeTreePtr& table, BufferPool& pool);

/// Commits a new definition together with the parts that `changes` affect: all of them if it changes a column.
void redefineTable(Catalog& catalog, const MergeTreePtr& table, BufferPool& pool, const TableDefinition& definition,
                   RowChanges changes);

/// Throws ABORTED unless the catalog's `present` table, which may be null, is still the one that a statement bound.
void requireUnaltered(const Table* present, const Table& bound);
}  // namespace stoa
