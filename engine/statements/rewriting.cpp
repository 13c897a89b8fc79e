#include "engine/statements/rewriting.h"

#include "common/scheduler/worker_pool.h"
#include "engine/catalog/catalog.h"
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/merges/merge_scheduler.h"
#include "engine/merges/table_rewrites.h"
#include "engine/retention/retention_rules.h"

namespace stoa {
namespace {
/// Each tenant of a table has rules of its own, and a change of them must not fail the statements of the others.
bool differOnlyInRetention(const Table& first, const Table& second) {
  const auto without_rules = [](TableDefinition definition) {
    definition.schema_version = 0;
    writeRetentionRules({}, definition);
    return encodeDefinition(definition);
  };
  return first.stored() == second.stored() && without_rules(first.definition()) == without_rules(second.definition());
}
}  // namespace

PreparedStatement rewriting(const MergeTreePtr& table, const Context& context, bool is_mutation,
                            std::function<void(const MergeTreePtr&)> rewrite) {
  return {.commit = [=, &context, rewrite = std::move(rewrite)] {
    const WorkerPool::StandIn stand_in;
    const MergeScheduler::Claim claim(context.shared().merges(), *table, is_mutation);
    while (true) {
      const TablePtr present = context.catalog().findTable(table->database(), table->name());
      if (!present || !differOnlyInRetention(*present, *table)) requireUnaltered(present.get(), *table);
      try {
        return rewrite(MergeTreeTable::from(present));
      } catch (const Error& error) {
        if (error.code() != ErrorCode::NO_SUCH_DATA_PART) throw;
      }
      checkCancelled();
    }
  }};
}
}  // namespace stoa
