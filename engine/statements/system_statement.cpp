// SYSTEM: each of its commands is a row of the table below.
#include <array>
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/scan/condition_cache.h"
#include "engine/statements/statement_registry.h"
#include "storage/buffer_pool.h"

namespace stoa {
namespace {
struct SystemCommand {
  std::string_view words;
  /// Runs on the I/O pool.
  void (*run)(const Context&);
};

/// The logs of queries and samples are up to date whenever they are read.
void flushLogs(const Context& context) { context.shared().logMetrics(); }

void reloadConfig(const Context& context) {
  if (const auto& reload = context.shared().hooks().reload_configuration) reload();
}

void dropBufferPool(const Context& context) { context.bufferPool().shrink(SIZE_MAX); }

void dropConditionCache(const Context& context) { context.shared().conditionCache().clear(); }

constexpr std::array kCommands{
    SystemCommand{"FLUSH LOGS", flushLogs},
    SystemCommand{"RELOAD CONFIG", reloadConfig},
    SystemCommand{"DROP QUERY CONDITION CACHE", dropConditionCache},
    SystemCommand{"DROP MARK CACHE", dropBufferPool},
    SystemCommand{"DROP UNCOMPRESSED CACHE", dropBufferPool},
};
}  // namespace

PreparedStatement prepare(const ast::System& statement, StatementInput& input) {
  std::string known;
  for (const SystemCommand& command : kCommands) {
    if (command.words == statement.command)
      return {.commit = [&command, &context = input.context] { command.run(context); }};
    known.append(known.empty() ? "" : ", ").append(command.words);
  }
  throw Error(ErrorCode::NOT_IMPLEMENTED, "Stoa does not support SYSTEM {}. It has {}", statement.command, known);
}
}  // namespace stoa
