// The registry of system tables, and the two that only generate rows.
#include "engine/system/system_tables.h"
#include <algorithm>
#include "common/suggest.h"
#include "common/types/type_parser.h"
#include "engine/access/visible_catalog.h"
#include "engine/context/context.h"
#include "engine/table_functions/numbers.h"

namespace stoa {
namespace {
/// The tables that tell of no user, or list only what their reader sees. All others are for administrators.
// clang-format off
constexpr std::string_view kForEveryone[] = {
    "one", "numbers", "numbers_mt", "functions", "table_functions", "keywords", "table_engines", "formats",
    "data_type_families", "time_zones", "settings", "users", "processes", "query_log", "databases", "tables", "columns",
    "parts", "detached_parts", "data_skipping_indices", "projections", "merges", "namespaces"};
// clang-format on

void registerGenerators(SystemTableRegistry& registry) {
  registry.add("one", "One row: what a SELECT without FROM reads.", "dummy UInt8",
               [](const Context&, const AddRow& add) { add({Value(0U)}); });
  for (const std::string name : {"numbers", "numbers_mt"}) {
    auto reader = makeNumbersReader("system." + name, {});
    registry.add(
        name, {"The numbers from 0 upwards, without end.", reader->schema(), [=](const Context&) { return reader; }});
  }
}
}  // namespace

const SystemTableRegistry& SystemTableRegistry::instance() {
  static const SystemTableRegistry kRegistry = [] {
    SystemTableRegistry registry;
    registerGenerators(registry);
    registerCatalogTables(registry);
    registerFunctionTables(registry);
    registerMergesTable(registry);
    registerMetricTables(registry);
    registerPartTables(registry);
    registerProfilerTables(registry);
    registerQueryTables(registry);
    registerRetentionTables(registry);
    registerSettingTables(registry);
    registerUsersTable(registry);
    registerVocabularyTables(registry);
    return registry;
  }();
  return kRegistry;
}

void SystemTableRegistry::add(std::string_view name, std::string help, std::string_view columns,
                              std::function<void(const Context&, const AddRow&)> fill) {
  const Schema schema = parseSchema(columns);
  const auto open = [full_name = "system." + std::string(name), schema,
                     fill = std::move(fill)](const Context& context) {
    const auto copy = std::make_shared<Context>(context);  // A subquery's context is gone before its scan starts.
    return makeListedReader(full_name, schema, [&fill, copy](const AddRow& add) { fill(*copy, add); });
  };
  add(name, {std::move(help), schema, open});
}

void SystemTableRegistry::add(std::string_view name, SystemTable table) {
  STOA_CHECK(tables_.emplace(name, std::move(table)).second);
}

bool seesSystemTable(const User& user, std::string_view name) {
  return user.is_admin || std::ranges::count(kForEveryone, name) > 0;
}

std::shared_ptr<TableReader> openSystemTable(std::string_view name, const Context& context) {
  const auto& tables = SystemTableRegistry::instance().tables();
  if (const auto found = tables.find(name); found != tables.end()) {
    const UserPtr user = context.user();
    if (!seesSystemTable(*user, name)) requireAdmin(*user, "system." + found->first);
    return found->second.open(context);
  }
  std::vector<std::string> names;
  for (const auto& [known, table] : tables) names.push_back(known);
  throw Error(ErrorCode::UNKNOWN_TABLE, "Table system.{} does not exist{}", name, suggestNearest(name, names));
}
}  // namespace stoa
