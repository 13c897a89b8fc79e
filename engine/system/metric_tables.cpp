// The system tables that show the server's counters and gauges.
#include <unistd.h>
#include <fstream>
#include "engine/catalog/catalog.h"
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/system/computed_metrics.h"
#include "metrics/gauges.h"
#include "metrics/uptime.h"

namespace stoa {
namespace {
void listEvents(const Context& /*context*/, const AddRow& add) {
  const EventValues values = serverEvents();
  for (size_t event = 0; event < values.size(); ++event) {
    const MetricDescription& description = describeProfileEvents()[event];
    if (values[event] != 0) add({Value(description.name), Value(values[event]), Value(description.help)});
  }
}

void listGauges(const Context& context, const AddRow& add) {
  context.shared().refreshGauges();
  for (size_t gauge = 0; gauge < describeGauges().size(); ++gauge) {
    const MetricDescription& description = describeGauges()[gauge];
    add({Value(description.name), Value(gaugeValue(static_cast<Gauge>(gauge))), Value(description.help)});
  }
}
}  // namespace

void listComputedMetrics(const Context& context, const AddRow& add) {
  const auto add_metric = [&](std::string_view name, auto value, std::string_view help) {
    add({Value(name), Value(static_cast<Float64>(value)), Value(help)});
  };
  add_metric("Uptime", uptimeSeconds(), "Seconds since the process began.");
  add_metric("ContextLockWait", gaugeValue(Gauge::ContextLockWait), "Threads that wait for a context's lock.");

  Int64 mapped_pages = 0;
  Int64 resident_pages = 0;
  if (std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages) {
    add_metric("MemoryVirtual", mapped_pages * getpagesize(), "Bytes of address space that the process has mapped.");
    add_metric("MemoryResident", resident_pages * getpagesize(), "Bytes of physical memory that the process uses.");
  }

  const std::vector<TablePtr> tables = context.catalog().tables();
  PartTotals totals;
  for (const TablePtr& table : tables) totals += table->isDamaged() ? PartTotals() : table->parts().totals();
  add_metric("NumberOfDatabases", context.catalog().databaseNames().size(), "Databases, `system` included.");
  add_metric("NumberOfTables", tables.size(), "Tables outside `system`.");
  add_metric("TotalPartsOfMergeTreeTables", totals.parts, "Active parts of all tables.");
  add_metric("TotalRowsOfMergeTreeTables", totals.rows, "Rows in those parts.");
  add_metric("TotalBytesOfMergeTreeTables", totals.bytes, "Bytes of those parts' files.");
}

void registerMetricTables(SystemTableRegistry& registry) {
  registry.add("events", "How often things have happened since the server began, for those that have.",
               "event String, value UInt64, description String", listEvents);
  registry.add("metrics", "How many things are going on now.", "metric String, value Int64, description String",
               listGauges);
  registry.add("asynchronous_metrics", "Figures about the process and its data, computed when they are read.",
               "metric String, value Float64, description String", listComputedMetrics);
}
}  // namespace stoa
