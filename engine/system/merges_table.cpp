// system.merges.
#include "engine/access/user.h"
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/merges/merge_scheduler.h"
#include "engine/system/system_tables.h"

namespace stoa {
void registerMergesTable(SystemTableRegistry& registry) {
  registry.add("merges", "The merges and mutations that are under way. A statement counts all of its table's parts.",
               "database String, table String, elapsed Float64, num_parts UInt64, is_mutation UInt8, "
               "in_background UInt8, total_rows UInt64, total_size_bytes_compressed UInt64, memory_usage UInt64",
               [](const Context& context, const AddRow& add) {
                 const UserPtr user = context.user();
                 if (user->confinement) return;  // An activity may span namespaces.
                 for (const MergeScheduler::Activity& merge : context.shared().merges().activities()) {
                   if (!user->may(Rights::Select, merge.database)) continue;
                   const std::chrono::duration<double> elapsed = MergeScheduler::Clock::now() - merge.started;
                   add({Value(merge.database), Value(merge.table), Value(elapsed.count()), Value(merge.sources.parts),
                        Value(merge.is_mutation), Value(merge.in_background), Value(merge.sources.rows),
                        Value(merge.sources.bytes), Value(merge.memory ? merge.memory->usedBytes() : 0)});
                 }
               });
}
}  // namespace stoa
