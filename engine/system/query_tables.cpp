// The system tables that show queries: those that are running, and those that have ended.
#include "common/time/time_zone.h"
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/query/query_services.h"
#include "engine/system/system_tables.h"

namespace stoa {
namespace {
/// Both tables end in these columns, which appendShared() fills.
constexpr std::string_view kSharedColumns =
    "read_rows UInt64, read_bytes UInt64, written_rows UInt64, written_bytes UInt64, query_id String, "
    "initial_query_id String, is_initial_query UInt8, query String, query_kind LowCardinality(String), "
    "current_database LowCardinality(String), user LowCardinality(String), address String, http_user_agent String, "
    "log_comment String, ProfileEvents Map(LowCardinality(String), UInt64), "
    "Settings Map(LowCardinality(String), LowCardinality(String))";

Value mapEntry(std::string_view key, Value value) {
  Value::List pair(2);
  pair[0] = Value(key);
  pair[1] = std::move(value);
  return Value(std::move(pair));
}

Value eventMap(const EventValues& events) {
  Value::List entries;
  for (size_t event = 0; event < events.size(); ++event) {
    if (events[event] != 0) entries.push_back(mapEntry(describeProfileEvents()[event].name, Value(events[event])));
  }
  return Value(std::move(entries));
}

Value settingMap(const std::vector<SettingChange>& changes) {
  Value::List entries;
  entries.reserve(changes.size());
  for (const auto& [name, value] : changes) entries.push_back(mapEntry(name, Value(value)));
  return Value(std::move(entries));
}

Value::List appendShared(Value::List row, const QueryRecord& record, const EventValues& events) {
  using enum ProfileEvent;
  for (const ProfileEvent event : {SelectedRows, SelectedBytes, InsertedRows, InsertedBytes}) {
    row.emplace_back(events[static_cast<size_t>(event)]);
  }
  row.insert(row.end(), {Value(record.id), Value(record.id), Value(1U), Value(record.text), Value(record.kind),
                         Value(record.database), Value(record.user), Value(record.client.address),
                         Value(record.client.user_agent), Value(record.log_comment)});
  row.push_back(eventMap(events));
  row.push_back(settingMap(record.changed_settings));
  return row;
}

void listProcesses(const Context& context, const AddRow& add) {
  const UserPtr user = context.user();
  for (const auto& [record, group] : context.shared().queries().processes.snapshot()) {
    if (!user->seesQueriesOf(record->user)) continue;
    const std::chrono::duration<Float64> elapsed = std::chrono::steady_clock::now() - record->started;
    add(appendShared(
        {Value(elapsed.count()), Value(group->isCancelled()), Value(static_cast<Int64>(group->memory()->usedBytes())),
         Value(static_cast<Int64>(group->memory()->peakBytes()))},
        *record, group->events().values()));
  }
}

Value::List logRow(std::string_view type, const QueryLogEntry& entry, const TimeZone& zone) {
  const QueryRecord& record = *entry.record;
  const auto started = static_cast<UInt32>(std::chrono::system_clock::to_time_t(record.start_time));
  const auto ended = static_cast<UInt32>(std::chrono::system_clock::to_time_t(record.start_time + entry.duration));
  return appendShared({Value(type), Value(static_cast<UInt16>(zone.dayAt(ended))), Value(ended), Value(started),
                       Value(static_cast<UInt64>(entry.duration.count() / 1000)), Value(entry.result_rows),
                       Value(entry.peak_memory_bytes), Value(entry.error ? static_cast<Int32>(entry.error->code()) : 0),
                       Value(entry.error ? entry.error->displayText() : "")},
                      record, entry.events);
}

/// As in ClickHouse, a query that began has a row for that too. It is made here, and takes no room in the log.
void listLog(const Context& context, const AddRow& add) {
  const TimeZone& zone = context.shared().timeZone();
  const UserPtr user = context.user();
  for (const QueryLog::EntryPtr& entry : context.shared().queries().log.snapshot()) {
    if (!user->seesQueriesOf(entry->record->user)) continue;
    if (entry->began) add(logRow("QueryStart", {entry->record}, zone));
    const std::string_view failure = entry->began ? "ExceptionWhileProcessing" : "ExceptionBeforeStart";
    add(logRow(entry->error ? failure : "QueryFinish", *entry, zone));
  }
}
}  // namespace

void registerQueryTables(SystemTableRegistry& registry) {
  registry.add("processes", "The queries that are running or waiting for their turn.",
               "elapsed Float64, is_cancelled UInt8, memory_usage Int64, peak_memory_usage Int64, " +
                   std::string(kSharedColumns),
               listProcesses);
  registry.add(
      "query_log", "The latest queries that have ended. Slow and failed ones are kept longest.",
      "type LowCardinality(String), event_date Date, event_time DateTime, query_start_time DateTime, "
      "query_duration_ms UInt64, result_rows UInt64, memory_usage UInt64, exception_code Int32, exception String, " +
          std::string(kSharedColumns),
      listLog);
}
}  // namespace stoa
