// The system tables that show where time goes: threads' stacks now, the profiler's samples, and metrics' history.
#include "common/time/time_zone.h"
#include "engine/context/configuration.h"
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/profiler/metric_log.h"
#include "engine/profiler/trace_log.h"
#include "engine/system/system_tables.h"

namespace stoa {
namespace {
Value traceOf(const StackSample& sample) { return Value(Value::List(sample.stack().begin(), sample.stack().end())); }

/// event_date and event_time.
Value::List dateAndTime(UInt32 time, const Context& context) {
  return {Value(static_cast<UInt16>(context.shared().timeZone().dayAt(time))), Value(time)};
}

void listStacks(const Context& /*context*/, const AddRow& add) {
  for (const auto& [name, sample] : captureAllStacks()) {
    add({Value(name), Value(sample.thread_id), Value(sample.query_id.data()), traceOf(sample)});
  }
}

void listSamples(const Context& context, const AddRow& add) {
  const std::shared_ptr<const Configuration> configuration = context.configuration();
  std::map<UInt64, std::string_view> users{{std::hash<std::string_view>()(kDefaultUser), kDefaultUser}};
  for (const auto& [name, user] : configuration->users) users[std::hash<std::string>()(name)] = name;
  for (const TraceLog::SamplePtr& sample : context.shared().traceLog().snapshot()) {
    Value::List row = dateAndTime(sample->unix_time_ns / 1'000'000'000, context);
    row.insert(row.end(), {Value(static_cast<UInt64>(sample->unix_time_ns)),
                           Value(sample->clock == SampleClock::Cpu ? "CPU" : "Real"), Value(sample->thread_id),
                           Value(sample->query_id.data()), Value(sample->query_kind), Value(users[sample->user_key]),
                           traceOf(*sample)});
    for (UInt32 period = 0; period < sample->weight; ++period) add(row);
  }
}

void listHistory(const Context& context, const AddRow& add) {
  for (const MetricLog::Row& logged : context.shared().metricLog().rows()) {
    Value::List row = dateAndTime(logged.time, context);
    for (const Int64 value : logged.values) row.emplace_back(value);
    add(row);
  }
}
}  // namespace

void registerProfilerTables(SystemTableRegistry& registry) {
  registry.add("stack_trace", "Where each thread of the server is now.",
               "thread_name String, thread_id UInt64, query_id String, trace Array(UInt64)", listStacks);
  registry.add("trace_log", "The latest samples of queries' stacks: one row for each period of CPU or of real time.",
               "event_date Date, event_time DateTime, timestamp_ns UInt64, trace_type LowCardinality(String), "
               "thread_id UInt64, query_id String, query_kind LowCardinality(String), user LowCardinality(String), "
               "trace Array(UInt64)",
               listSamples);
  std::string columns = "event_date Date, event_time DateTime";
  for (size_t column = 0; column < MetricLog::columnNames().size(); ++column) {
    columns.append(", ")
        .append(MetricLog::columnNames()[column])
        .append(column < kProfileEventCount ? " UInt64" : " Int64");
  }
  registry.add("metric_log", "Thirty days of events, as counts since the row before, and of gauges.", columns,
               listHistory);
}
}  // namespace stoa
