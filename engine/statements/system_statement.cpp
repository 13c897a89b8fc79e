// SYSTEM: each of its commands is a row of the table below.
#include <array>
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/merges/merge_scheduler.h"
#include "engine/retention/apply_retention.h"
#include "engine/scan/condition_cache.h"
#include "engine/statements/statement_registry.h"
#include "engine/statements/table_names.h"
#include "storage/buffer_pool.h"

namespace stoa {
namespace {
using Targets = std::span<const ast::TableName>;

struct SystemCommand {
  std::string_view words;
  /// Runs on the I/O pool.
  void (*run)(const Context&, Targets);
};

template <bool kStopped>
void switchMerges(const Context& context, Targets tables) {
  MergeScheduler& merges = context.shared().merges();
  if (tables.empty()) merges.setStopped(nullptr, kStopped);
  for (const ast::TableName& name : tables) merges.setStopped(tableToWrite(name, context).get(), kStopped);
}

/// The logs of queries and samples are up to date whenever they are read.
void flushLogs(const Context& context, Targets /*targets*/) { context.shared().logMetrics(); }

void reloadConfig(const Context& context, Targets /*targets*/) {
  if (const auto& reload = context.shared().hooks().reload_configuration) reload();
}

void dropBufferPool(const Context& context, Targets /*targets*/) { context.bufferPool().shrink(SIZE_MAX); }

void dropConditionCache(const Context& context, Targets /*targets*/) { context.shared().conditionCache().clear(); }

void applyRetentionNow(const Context& context, Targets tables) {
  if (tables.empty()) throw Error(ErrorCode::BAD_ARGUMENTS, "SYSTEM APPLY RETENTION needs the name of a table");
  for (const ast::TableName& name : tables) {
    applyRetention(context.shared(), databaseOf(name, context), name.table);
  }
}

constexpr std::array kCommands{
    SystemCommand{"APPLY RETENTION", applyRetentionNow},
    SystemCommand{"FLUSH LOGS", flushLogs},
    SystemCommand{"RELOAD CONFIG", reloadConfig},
    SystemCommand{"DROP QUERY CONDITION CACHE", dropConditionCache},
    SystemCommand{"STOP MERGES", switchMerges<true>},
    SystemCommand{"START MERGES", switchMerges<false>},
    SystemCommand{"DROP MARK CACHE", dropBufferPool},
    SystemCommand{"DROP UNCOMPRESSED CACHE", dropBufferPool},
};
}  // namespace

PreparedStatement prepare(const ast::System& statement, StatementInput& input) {
  std::string known;
  for (const SystemCommand& command : kCommands) {
    if (command.words == statement.command)
      return {.commit = [&command, &statement, &context = input.context] { command.run(context, statement.targets); }};
    known.append(known.empty() ? "" : ", ").append(command.words);
  }
  throw Error(ErrorCode::NOT_IMPLEMENTED, "Stoa does not support SYSTEM {}. It has {}", statement.command, known);
}
}  // namespace stoa
