// Merges and mutations of one table, each as one commit. They wait for the disk.
//
// The caller holds the table's MergeScheduler::Claim. A commit still throws NO_SUCH_DATA_PART, with nothing changed,
// if a part was dropped meanwhile.
#pragma once
#include "engine/merges/part_rewriter.h"
#include "storage/merges/merge_selector.h"

namespace stoa {
class Catalog;

/// What fits the current memory budget.
MergeLimits mergeLimits();

/// Replaces each of the `groups` of `parts` by one part, without the rows whose TTL has passed.
void mergeParts(const std::shared_ptr<const MergeTreeTable>& table, BufferPool& pool, std::span<const PartPtr> parts,
                std::span<const PartRange> groups);

/// Rewrites every part in which `condition` is true for a row.
void mutateParts(const std::shared_ptr<const MergeTreeTable>& table, BufferPool& pool, const ExpressionPtr& condition,
                 const RowChanges& changes);

void removeExpiredRows(const std::shared_ptr<const MergeTreeTable>& table, BufferPool& pool);

/// Commits a new definition together with the parts that `changes` affect: all of them if it changes a column.
void redefineTable(Catalog& catalog, const std::shared_ptr<const MergeTreeTable>& table, BufferPool& pool,
                   const TableDefinition& definition, RowChanges changes);

/// Throws ABORTED unless the catalog's `present` table, which may be null, is still the one that a statement bound.
void requireUnaltered(const Table* present, const Table& bound);
}  // namespace stoa
