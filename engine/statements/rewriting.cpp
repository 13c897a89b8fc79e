#include "engine/statements/rewriting.h"

#include "common/scheduler/worker_pool.h"
#include "engine/catalog/catalog.h"
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/merges/merge_scheduler.h"
#include "engine/merges/table_rewrites.h"

namespace stoa {
PreparedStatement rewriting(const MergeTreePtr& table, const Context& context, bool is_mutation,
                            std::function<void()> rewrite) {
  return {.commit = [=, &context, rewrite = std::move(rewrite)] {
    const WorkerPool::StandIn stand_in;
    const MergeScheduler::Claim claim(context.shared().merges(), *table, is_mutation);
    while (true) {
      requireUnaltered(context.catalog().findTable(table->database(), table->name()).get(), *table);
      try {
        return rewrite();
      } catch (const Error& error) {
        if (error.code() != ErrorCode::NO_SUCH_DATA_PART) throw;
      }
      checkCancelled();
    }
  }};
}
}  // namespace stoa
