// The last step of an insert under async_insert: it waits, holding no thread, for others to join its batch.
#pragma once
#include "engine/insert/insert_plan.h"

namespace stoa {
class InsertSink;

/// The most that an insert with these settings may hold back for a batch; 0 if it must be written alone.
size_t maxBatchedBytes(const Context& context);

/// Makes `plan` commit the rows that `sink` has held back, if any, in a batch. It is then left with no parts to take.
void finishInBatch(InsertPlan& plan, std::shared_ptr<InsertSink> sink, std::shared_ptr<const MergeTreeTable> table,
                   const Context& context);
}  // namespace stoa
