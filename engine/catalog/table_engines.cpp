#include "engine/catalog/table_engines.h"

#include <algorithm>
#include "common/suggest.h"
#include "engine/catalog/merge_table.h"
#include "engine/catalog/merge_tree_table.h"
#include "engine/merges/row_folding.h"
#include "storage/store/commit.h"

namespace stoa {
namespace {
using Parts = TableEngine::Parts;

TablePtr withParts(Store& store, std::shared_ptr<StoredTable> stored, const StoredName& name,
                   TableDefinition definition) {
  return std::make_shared<MergeTreeTable>(store, std::move(stored), name.database, name.table, std::move(definition));
}

template <class Kind>
TablePtr withoutParts(Store& /*store*/, std::shared_ptr<StoredTable> stored, const StoredName& name,
                      TableDefinition definition) {
  return std::make_shared<Kind>(std::move(stored), name.database, name.table, std::move(definition));
}

constexpr std::string_view kLogHelp = "Rows in the order of their inserts: a MergeTree without keys.";

constexpr TableEngine kEngines[] = {
    {kMergeTreeEngine, "Rows in sorted parts, which are merged in the background.", withParts, Parts::OnDisk, true},
    {"ReplacingMergeTree", "Merges keep the newest row of each key.", withParts, Parts::OnDisk, true, 2, bindReplacing},
    {"SummingMergeTree", "Merges add up the rows of each key.", withParts, Parts::OnDisk, true, 1, bindSumming},
    {"Log", kLogHelp, withParts},
    {"StripeLog", kLogHelp, withParts},
    {"TinyLog", kLogHelp, withParts},
    {"Memory", "Rows in memory, gone after a restart.", withParts, Parts::InMemory},
    {"Null", "Keeps no rows, but passes them to its materialized views.", withParts, Parts::Discarded},
    {kMergeEngine, "Reads the tables whose names match a pattern.", withoutParts<MergeTable>, Parts::None, false, 2,
     nullptr, defineMerge},
    {kViewEngine, "A stored query.", withoutParts<RowlessTable>, Parts::None},
    {kMaterializedViewEngine, "A query over each insert into one table, whose result goes into another.",
     withoutParts<RowlessTable>, Parts::None},
};

/// ClickHouse's, besides those that end in MergeTree.
constexpr std::string_view kMissingEngines[] = {"Buffer", "Dictionary",     "Distributed", "EmbeddedRocksDB",
                                                "File",   "GenerateRandom", "Join",        "Kafka",
                                                "MySQL",  "PostgreSQL",     "S3",          "Set",
                                                "URL"};
}  // namespace

std::span<const TableEngine> tableEngines() { return kEngines; }

const TableEngine& findEngine(std::string_view name) {
  const auto* found = std::ranges::find(kEngines, name, &TableEngine::name);
  if (found != std::end(kEngines)) return *found;
  if (name.ends_with(kMergeTreeEngine) || std::ranges::count(kMissingEngines, name) > 0) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "The table engine {} is not supported. See system.table_engines", name);
  }
  std::vector<std::string> names;
  for (const TableEngine& engine : kEngines) names.emplace_back(engine.name);
  throw Error(ErrorCode::UNKNOWN_STORAGE, "Unknown table engine {}{}", name, suggestNearest(name, names));
}
}  // namespace stoa
