// The last step of an insert under async_insert: it waits, holding no thread, for others to join its batch.
#pragma once
#include "engine/insert/insert_plan.h"

namespace stoa {
class InsertSink;

/// The most that an insert with these settings may hold back for a batch; 0 if it must be written alone.
size_t maxBatchedBytes(const Context& context);

/// Makes `plan` commit its rows in a batch if its `sinks` have held all of them back. It is then left with no parts.
void finishInBatch(InsertPlan& plan, std::vector<std::shared_ptr<InsertSink>> sinks, const Context& context);
}  // namespace stoa
