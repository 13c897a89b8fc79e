// Builds the commit that drops parts and writes their log rows.
#include "engine/retention/retention_log.h"
#include <ctime>
#include "common/text/escaping.h"
#include "common/time/calendar.h"
#include "common/types/type_parser.h"
#include "engine/catalog/catalog.h"
#include "engine/context/context_shared_part.h"
#include "engine/insert/run_writer.h"
#include "engine/merges/merge_scheduler.h"
#include "engine/retention/retention_key.h"
#include "engine/system/system_tables.h"
#include "storage/store/store.h"

namespace stoa {
namespace {
std::shared_ptr<const MergeTreeTable> openLog(Catalog& catalog) {
  if (!catalog.findTable(kSystemDatabase, kRetentionLogName)) {
    TableDefinition definition{.engine = std::string(kMergeTreeEngine),
                               .sorting_key = {"event_time"},
                               .primary_key = {"event_time"},
                               .time_zone = "UTC"};
    for (const NamedType& column : retentionLogSchema()) {
      definition.columns.push_back({definition.next_column_id++, column.name, column.type});
    }
    catalog.addSystemTable(
        catalog.draftTable(std::string(kSystemDatabase), std::string(kRetentionLogName), std::move(definition)));
  }
  return MergeTreeTable::from(catalog.table(kSystemDatabase, kRetentionLogName));
}

Block logRows(const MergeTreeTable& table, std::span<const DroppedDay> days) {
  const Schema& schema = retentionLogSchema();
  std::vector<Value::List> columns(schema.size());
  const Value now(clampToDateTime(std::time(nullptr)));
  for (const auto& [name_space, day, reason] : days) {
    const Value::List row{now,
                          Value(table.database()),
                          Value(table.name()),
                          Value(namespaceText(name_space->name)),
                          Value(clampToDate(day->first_day)),
                          Value(day->totals.rows),
                          Value(day->totals.bytes),
                          Value(day->totals.parts),
                          Value(reason)};
    for (size_t column = 0; column < row.size(); ++column) columns[column].push_back(row[column]);
  }
  Block block{.rows = days.size()};
  for (size_t column = 0; column < schema.size(); ++column) {
    block.columns.push_back(Vector::fromValues(schema[column].type, columns[column]));
  }
  return block;
}

Commit dropCommit(const Catalog& catalog, const MergeTreeTable& table, std::span<const DroppedDay> days) {
  std::vector<PartPtr> parts;
  for (const DroppedDay& dropped : days)
    parts.insert(parts.end(), dropped.day->parts.begin(), dropped.day->parts.end());
  Commit commit{.frees_space = true};
  commit.tables.push_back(table.partsChange(std::move(parts), {}));
  commit.tables.back().check = [&catalog, &table] {
    if (catalog.findTable(table.database(), table.name()).get() == &table) return;
    throw Error(ErrorCode::NO_SUCH_DATA_PART, "Table {} has changed", table.fullName());
  };
  return commit;
}

std::string describeUnlogged(const MergeTreeTable& table, const DroppedDay& dropped) {
  const CivilDate date = civilDate(dropped.day->first_day);
  return fmt::format(
      "The disk is too full for system.retention_log. Dropped from {}: namespace {}, {}-{:02}-{:02}, {} bytes, {}",
      table.fullName(), quoteString(namespaceText(dropped.name_space->name)), date.year, date.month, date.day,
      dropped.day->totals.bytes, dropped.reason);
}
}  // namespace

const Schema& retentionLogSchema() {
  static const Schema kSchema = parseSchema(
      "event_time DateTime, database String, table String, namespace String, day Date, rows UInt64, bytes UInt64, "
      "parts UInt64, reason String");
  return kSchema;
}

bool dropAndLog(const ContextSharedPart& server, const MergeTreeTable& table, std::span<const DroppedDay> days) {
  if (days.empty()) return true;
  try {
    try {
      const auto log = openLog(server.catalog());
      const RunWriter writer(log, 0);
      Commit commit = dropCommit(server.catalog(), table, days);
      commit.tables.push_back(log->partsChange({}, writer.write(writer.makeRun(logRows(table, days)))));
      table.store().commit(std::move(commit));
      server.merges().review(*log);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::NOT_ENOUGH_SPACE) throw;
      table.store().commit(dropCommit(server.catalog(), table, days));
      for (const DroppedDay& dropped : days) server.hooks().warn(describeUnlogged(table, dropped));
    }
    return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::NO_SUCH_DATA_PART) throw;
    return false;
  }
}
}  // namespace stoa
